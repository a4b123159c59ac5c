<script setup lang="ts">
import { Menu, Moon, Sun } from '@lucide/vue'
import { createReusableTemplate, useMediaQuery } from '@vueuse/core'
import { NDrawer } from 'naive-ui'
import { ref, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import AppLogo from './AppLogo.vue'
import IconButton from './IconButton.vue'
import { useTheme } from './theme'

const { t } = useI18n()
const theme = useTheme()
const wide = useMediaQuery('(min-width: 860px)')
const menuOpen = ref(false)
const main = useTemplateRef('main')
const [DefineSidebar, UseSidebar] = createReusableTemplate()

function closeAfterLink(event: MouseEvent) {
  if ((event.target as Element).closest('a')) menuOpen.value = false
}
</script>

<template>
  <DefineSidebar>
    <nav class="sidebar" :aria-label="t('common.navigation')" @click="closeAfterLink">
      <div class="brand row">
        <AppLogo class="grow" />
        <IconButton
          :icon="theme.isDark ? Sun : Moon"
          :label="t(theme.isDark ? 'common.lightTheme' : 'common.darkTheme')"
          @click="theme.isDark = !theme.isDark"
        />
      </div>
      <div class="links"><slot name="navigation" /></div>
      <div class="footer"><slot name="footer" /></div>
    </nav>
  </DefineSidebar>

  <div class="shell" :class="{ wide }">
    <button class="skip card" @click="main?.focus()">{{ t('common.skip') }}</button>
    <UseSidebar v-if="wide" />
    <template v-else>
      <header class="bar row">
        <IconButton :icon="Menu" :label="t('common.menu')" @click="menuOpen = true" />
        <AppLogo />
      </header>
      <NDrawer v-model:show="menuOpen" placement="left" :width="288" :aria-label="t('common.menu')"
        ><UseSidebar
      /></NDrawer>
    </template>
    <main ref="main" tabindex="-1"><slot /></main>
  </div>
</template>

<style scoped>
.shell {
  display: grid;
  grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
  height: 100dvh;
}
.shell.wide {
  grid-template: minmax(0, 1fr) / 264px minmax(0, 1fr);
}
main {
  position: relative;
  overflow-y: auto;
  outline: none;
}
.bar {
  padding: 8px;
  border-bottom: 1px solid var(--line);
}
.sidebar {
  display: flex;
  flex-direction: column;
  height: 100%;
  border-inline-end: 1px solid var(--line);
  background: var(--sidebar);
}
.brand {
  padding: 16px 12px 16px 20px;
}
.links {
  position: relative;
  flex: 1;
  padding: 4px 12px 12px;
  overflow-y: auto;
}
.footer {
  padding: 12px;
  border-top: 1px solid var(--line);
}
.skip {
  position: fixed;
  z-index: 1;
  inset: 8px auto auto 8px;
  padding: 8px 16px;
}
.skip:not(:focus) {
  translate: 0 -200%;
}
</style>
