import { useLocalStorage, usePreferredLanguages } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api } from '@/api/client'
import { fetchMessages } from '@/i18n'

import { bestLanguage, type Language } from './languages'
import { fetchWidgetTexts, type WidgetTexts } from './widgets'

/** The language of the profile, else the one picked in this browser, else the browser's own. */
export const useLanguage = defineStore('language', () => {
  const i18n = useI18n({ useScope: 'global' })
  // Remembered, so that the next page opens in it before the profile has loaded.
  const ofProfile = useLocalStorage<string | null>('citewell-profile-language', null)
  const picked = useLocalStorage<string | null>('citewell-language', null)
  const ofBrowser = usePreferredLanguages()
  const current = computed(() => bestLanguage([ofProfile.value, picked.value, ...ofBrowser.value]))
  const widgets = shallowRef<WidgetTexts>()
  const isReady = ref(current.value === 'en')

  api.use({ onRequest: ({ request }) => request.headers.set('Accept-Language', current.value) })
  watch(current, (language) => show(language).finally(() => (isReady.value = true)), { immediate: true })

  async function show(language: Language) {
    const fetched = language === 'en' ? [] : await Promise.all([fetchMessages(language), fetchWidgetTexts(language)])
    if (language !== current.value) return
    const [messages, widgetTexts] = fetched
    if (messages) i18n.setLocaleMessage(language, messages)
    widgets.value = widgetTexts
    i18n.locale.value = document.documentElement.lang = language
  }

  function pick(language: Language) {
    picked.value = language
    ofProfile.value = null
  }

  /** With nothing for a guest, and for a profile that leaves the choice to the browser. */
  function followProfile(language: Language | null | undefined) {
    ofProfile.value = language ?? null
  }

  return { current, widgets, isReady, pick, followProfile }
})
