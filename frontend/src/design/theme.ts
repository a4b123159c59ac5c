import { useDark } from '@vueuse/core'
import { darkTheme, type GlobalThemeOverrides } from 'naive-ui'
import { defineStore } from 'pinia'
import { computed, watchEffect } from 'vue'

// Naive UI derives shades from literal colours, so the palette lives here and is copied into CSS variables.
const light = {
  page: '#ffffff',
  sidebar: '#f6f7f6',
  surface: '#ffffff',
  hover: '#ebeeec',
  line: '#e1e5e3',
  text: '#17201e',
  muted: '#5b6764',
  accent: '#0d7a6f',
  'accent-strong': '#0a6159',
  'accent-soft': '#e3f4f0',
  highlight: '#bdeee1',
  danger: '#c0352b',
  warning: '#93600a',
}
const dark: typeof light = {
  page: '#131716',
  sidebar: '#0e1211',
  surface: '#1a201e',
  hover: '#232a28',
  line: '#2b3431',
  text: '#e7ecea',
  muted: '#98a5a1',
  accent: '#52d1bd',
  'accent-strong': '#7fe3d3',
  'accent-soft': '#16302c',
  highlight: '#1a5249',
  danger: '#f58a80',
  warning: '#e6b455',
}

export const useTheme = defineStore('theme', () => {
  const isDark = useDark({ storageKey: 'citewell-theme' })
  const palette = computed(() => (isDark.value ? dark : light))
  const base = computed(() => (isDark.value ? darkTheme : null))

  watchEffect(() => {
    const { style } = document.documentElement
    style.colorScheme = isDark.value ? 'dark' : 'light'
    for (const [name, colour] of Object.entries(palette.value)) style.setProperty(`--${name}`, colour)
  })

  const overrides = computed<GlobalThemeOverrides>(() => {
    const colours = palette.value
    return {
      common: {
        fontFamily: 'var(--font)',
        fontWeightStrong: '600',
        borderRadius: '8px',
        borderRadiusSmall: '6px',
        heightMedium: '36px',
        primaryColor: colours.accent,
        primaryColorHover: colours['accent-strong'],
        primaryColorPressed: colours['accent-strong'],
        primaryColorSuppl: colours.accent,
        successColor: colours.accent,
        errorColor: colours.danger,
        textColor1: colours.text,
        textColor2: colours.text,
        textColor3: colours.muted,
        placeholderColor: colours.muted,
        borderColor: colours.line,
        dividerColor: colours.line,
        inputColor: colours.page,
        cardColor: colours.surface,
        modalColor: colours.surface,
        popoverColor: colours.surface,
      },
      Button: { fontWeight: '500' },
      Dialog: { borderRadius: '14px', padding: '24px' },
      Drawer: { borderRadius: '0' },
      Input: { border: `1px solid ${colours.line}`, colorFocus: colours.page },
      InternalSelection: { border: `1px solid ${colours.line}` },
    }
  })

  return { isDark, palette, base, overrides }
})
