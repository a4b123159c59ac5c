import { useEventListener, useLocalStorage } from '@vueuse/core'
import type { Middleware } from 'openapi-fetch'
import { defineStore } from 'pinia'
import { computed, onUnmounted, ref, watch } from 'vue'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import { appPath, BASE_PATH } from '@/basePath'
import { useLanguage } from '@/language/choice'

/** Who is at this browser, and what they may ask about. */
export const useSession = defineStore('session', () => {
  const language = useLanguage()
  // This reply sets a guest's cookie, so everything that needs the cookie waits for it.
  const { data: portal, error, reload } = useLoaded(() => unwrap(api.GET('/api/portal')))
  const user = computed(() => portal.value?.user ?? undefined)
  const isAdmin = computed(() => user.value?.role === 'admin')
  const visitor = computed(() => portal.value && (user.value?.id ?? 'guest'))
  // In a picture's address, so that a new picture is fetched.
  const avatarVersion = ref(0)
  // Tabs share a cookie, so each tells the others whose it is.
  const latestVisitor = useLocalStorage(`citewell-visitor${BASE_PATH}`, '')

  watch(portal, () => language.followProfile(user.value?.language))
  watch(visitor, (now, before) => {
    latestVisitor.value = now!
    if (before) startAfresh()
  })
  watch(latestVisitor, (latest) => visitor.value && latest !== visitor.value && startAfresh())
  // The Back button can revive a page as it was before its user signed out.
  useEventListener('pageshow', ({ persisted }) => persisted && startAfresh(location.href))

  return { portal, user, isAdmin, avatarVersion, error, reload }
})

/** While the component lives, tells it of each request that is refused for want of a session. */
export function onSessionMissed(tell: () => unknown) {
  const watcher: Middleware = {
    onResponse({ response, schemaPath }) {
      if (response.status === 401 && schemaPath !== '/api/auth/login' && schemaPath !== '/api/portal') tell()
    },
  }
  api.use(watcher)
  onUnmounted(() => api.eject(watcher))
}

/** A fresh page holds nothing that was loaded for the visitor before. */
export function startAfresh(address = appPath('/')) {
  location.replace(address)
}
