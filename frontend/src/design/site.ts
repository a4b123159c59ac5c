import { useLocalStorage } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, watchEffect } from 'vue'

import type { Portal } from '@/api/types'
import { appPath, BASE_PATH } from '@/basePath'

/** The name and logo that an admin chose. They are remembered, so that a page opens with them already in place. */
export const useSite = defineStore('site', () => {
  const known = useLocalStorage<Partial<Pick<Portal, 'siteName' | 'logoUrl'>>>(`citewell-site${BASE_PATH}`, {})
  const name = computed(() => known.value.siteName)
  const logo = computed(() => known.value.logoUrl ?? appPath('/favicon.svg'))

  watchEffect(() => document.querySelector('link[rel=icon]')?.setAttribute('href', logo.value))

  function adopt({ siteName, logoUrl }: Portal) {
    known.value = { siteName, logoUrl }
  }

  return { name, logo, adopt }
})
