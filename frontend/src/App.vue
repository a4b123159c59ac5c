<script setup lang="ts">
import { NConfigProvider, NDialogProvider, NMessageProvider } from 'naive-ui'

import { useTheme } from '@/design/theme'
import { useLanguage } from '@/language/choice'

const theme = useTheme()
const language = useLanguage()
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
