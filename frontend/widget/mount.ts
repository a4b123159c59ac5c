import { createApp } from 'vue'

import type { Widget, WidgetOptions } from './public'
import { createState, STATE } from './state'
import answerStyles from './ui/answer.css?inline'
import frameStyles from './ui/frame.css?inline'
import WidgetFrame from './ui/WidgetFrame.vue'

export function mount(url: string, options: WidgetOptions): Widget {
  if (!options?.widget) throw new Error('Citewell.mount needs the id of a widget, as in { widget: "…" }.')
  const host = document.createElement('citewell-widget')
  const shadow = host.attachShadow({ mode: 'open' })
  // Unlike a style element, an adopted sheet needs no leave from the page's content security policy.
  const sheet = new CSSStyleSheet()
  sheet.replaceSync(frameStyles + answerStyles)
  shadow.adoptedStyleSheets = [sheet]
  host.toggleAttribute('inline', !!options.target)
  // Outside the shadow root a key seems to be pressed in no field, and would set off the page's shortcuts.
  for (const type of ['keydown', 'keypress', 'keyup']) host.addEventListener(type, (event) => event.stopPropagation())

  const state = createState(url, options)
  const app = createApp(WidgetFrame).provide(STATE, state)
  app.mount(shadow as unknown as Element)

  function attach() {
    const { target = document.body } = options
    const parent = typeof target === 'string' ? document.querySelector(target) : target
    if (!parent) throw new Error(`Citewell's widget has no place: nothing on this page matches ${target}.`)
    parent.append(host)
  }
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', attach, { once: true })
  else attach()

  return {
    open: () => state.show(true),
    close: () => state.show(false),
    ask(question) {
      state.show(true)
      void state.ask(question)
    },
    reset: state.reset,
    destroy() {
      document.removeEventListener('DOMContentLoaded', attach)
      state.leave()
      app.unmount()
      host.remove()
    },
  }
}
