<script setup lang="ts">
import { NConfigProvider, NDialogProvider, NMessageProvider } from 'naive-ui'
import { watch } from 'vue'

import { useSite } from '@/design/site'
import { useTheme } from '@/design/theme'
import { useSession } from '@/features/account/session'
import { useLanguage } from '@/language/choice'

const theme = useTheme()
const language = useLanguage()
const session = useSession()
const site = useSite()

watch(
  () => session.portal,
  (portal) => portal && site.adopt(portal),
)
</script>

<template>
  <NConfigProvider abstract :theme="theme.base" :theme-overrides="theme.overrides" v-bind="language.widgets">
    <NMessageProvider>
      <NDialogProvider>
        <RouterView v-if="language.isReady" />
      </NDialogProvider>
    </NMessageProvider>
  </NConfigProvider>
</template>
