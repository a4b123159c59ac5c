<script setup lang="ts">
import { Bell, ChevronDown, MessageCircle, SquarePen, TextQuote, X } from '@lucide/vue'
import { useMediaQuery } from '@vueuse/core'
import { computed, nextTick, useTemplateRef, watch } from 'vue'

import { useWidget } from '../state'
import ExchangeView from './ExchangeView.vue'
import QuestionBox from './QuestionBox.vue'

const NEAR_THE_END = 60

const { options, language, t, isOpen, opening, exchanges, problem, notification, show, load, ask, startOver } =
  useWidget()
const floats = !options.target
const accent = options.accent && CSS.supports('color', options.accent) ? options.accent : undefined
const title = computed(() => options.title ?? opening.value?.name ?? t('title'))
const isPhone = useMediaQuery('(max-width: 520px)')
const launcher = useTemplateRef('launcher')
const panel = useTemplateRef('panel')
const log = useTemplateRef('log')
const box = useTemplateRef('box')
let followsEnd = true

watch(isOpen, () => (isOpen.value ? box.value : launcher.value)?.focus(), { flush: 'post' })
watch(
  () => exchanges.value.length,
  () => (followsEnd = true),
)
watch(
  () => [isOpen.value, exchanges.value.map(({ message, pending }) => [message, pending.length]).at(-1)].flat(),
  (now, before) => {
    if (followsEnd && now.some((part, at) => part !== before[at])) log.value?.scrollTo(0, log.value.scrollHeight)
  },
  { flush: 'post' },
)

function noteScroll() {
  const { scrollHeight, scrollTop, clientHeight } = log.value!
  followsEnd = scrollHeight - scrollTop - clientHeight < NEAR_THE_END
}

async function thenFocus(action: () => unknown) {
  action()
  await nextTick()
  box.value?.focus()
}

/** On a phone the panel covers the page, so the focus must not wander behind it. */
function keepFocus(event: KeyboardEvent) {
  if (!floats || !isPhone.value) return
  const stops = [...panel.value!.querySelectorAll<HTMLElement>('button:enabled, textarea')]
  const [first, last] = event.shiftKey ? [stops.at(-1), stops[0]] : [stops[0], stops.at(-1)]
  if (event.target !== last) return
  event.preventDefault()
  first?.focus()
}
</script>

<template>
  <div class="root" :class="[options.theme, { floats, isOpen }]" :lang="language" :style="{ '--accent': accent }">
    <section
      v-show="isOpen"
      ref="panel"
      class="panel"
      :role="floats ? 'dialog' : undefined"
      :aria-modal="floats && isPhone ? true : undefined"
      :aria-label="title"
      @keydown.esc="$event.isComposing || show(false)"
      @keydown.tab="keepFocus"
    >
      <div class="head">
        <h2>{{ title }}</h2>
        <button
          v-if="exchanges.length"
          class="icon"
          :title="t('new')"
          :aria-label="t('new')"
          @click="thenFocus(startOver)"
        >
          <SquarePen />
        </button>
        <button v-if="floats" class="icon" :title="t('close')" :aria-label="t('close')" @click="show(false)">
          <X />
        </button>
      </div>
      <div ref="log" class="log" role="log" tabindex="0" :aria-label="t('conversation')" @scroll="noteScroll">
        <ExchangeView v-for="(exchange, at) in exchanges" :key="at" :exchange @acted="box?.focus()" />
        <div v-if="!exchanges.length && opening" class="welcome">
          <span class="badge"><TextQuote /></span>
          <h3>{{ options.greeting ?? t('greeting') }}</h3>
          <p class="muted">{{ t('promise') }}</p>
          <button v-for="text in options.suggestions" :key="text" class="choice" @click="thenFocus(() => ask(text))">
            {{ text }}
          </button>
        </div>
        <p v-else-if="!opening && !problem" class="welcome">
          <span class="spinner" role="img" :aria-label="t('loading')" />
        </p>
      </div>
      <p v-if="problem" class="problem" role="alert">
        <span>{{ problem }}</span>
        <button v-if="!opening" class="plain" @click="thenFocus(load)">{{ t('retry') }}</button>
      </p>
      <QuestionBox ref="box" />
    </section>
    <div class="notices" role="status">
      <p v-if="notification" class="notice">
        <Bell /><span>{{ notification }}</span>
        <button class="icon" :aria-label="t('dismiss')" @click="notification = ''"><X /></button>
      </p>
    </div>
    <button
      v-if="floats"
      ref="launcher"
      class="launcher"
      :aria-label="t('open')"
      :aria-expanded="isOpen"
      @click="show(!isOpen)"
    >
      <component :is="isOpen ? ChevronDown : MessageCircle" />
    </button>
  </div>
</template>
