<script setup lang="ts">
import { NConfigProvider, NDialogProvider, NMessageProvider } from 'naive-ui'

import { useTheme } from '@/design/theme'

const theme = useTheme()
</script>

<template>
  <NConfigProvider abstract :theme="theme.base" :theme-overrides="theme.overrides">
    <NMessageProvider>
      <NDialogProvider>
        <RouterView />
      </NDialogProvider>
    </NMessageProvider>
  </NConfigProvider>
</template>
