<script setup lang="ts">
import { X } from '@lucide/vue'
import { createReusableTemplate } from '@vueuse/core'
import { NDrawer } from 'naive-ui'
import { onBeforeUnmount, onMounted, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import IconButton from './IconButton.vue'

/** `docked` puts the panel beside the page; otherwise it covers the page. `wide` fits a printed page. */
defineProps<{ label: string; title: string; subtitle?: string; docked?: boolean; wide?: boolean }>()
const emit = defineEmits<{ close: [] }>()

const { t } = useI18n()
const [DefineContent, UseContent] = createReusableTemplate()
const aside = useTemplateRef('aside')
const opener = document.activeElement as HTMLElement | null

onMounted(() => aside.value?.focus())
onBeforeUnmount(() => opener?.focus({ preventScroll: true }))
</script>

<template>
  <DefineContent>
    <div class="panel">
      <header>
        <div class="grow">
          <h2>{{ title }}</h2>
          <p v-if="subtitle" class="muted">{{ subtitle }}</p>
        </div>
        <IconButton :icon="X" :label="t('common.close')" @click="emit('close')" />
      </header>
      <slot name="tools" />
      <div class="body stack" tabindex="0"><slot /></div>
    </div>
  </DefineContent>

  <aside v-if="docked" ref="aside" :class="{ wide }" tabindex="-1" :aria-label="label" @keydown.esc="emit('close')">
    <UseContent />
  </aside>
  <NDrawer v-else show :width="`min(${wide ? 880 : 560}px, 100vw)`" :aria-label="label" @update:show="emit('close')"
    ><UseContent
  /></NDrawer>
</template>

<style scoped>
aside {
  flex: none;
  width: clamp(360px, 30vw, 520px);
  border-inline-start: 1px solid var(--line);
  outline: none;
}
aside.wide {
  width: clamp(480px, 42vw, 880px);
}
.panel {
  display: flex;
  flex-direction: column;
  height: 100%;
  background: var(--surface);
}
header {
  display: flex;
  gap: 8px;
  padding: 18px 16px 16px 24px;
  border-bottom: 1px solid var(--line);
}
h2 {
  padding-block: 4px 2px;
  overflow-wrap: anywhere;
}
.body {
  position: relative;
  flex: 1;
  padding: 24px;
  overflow-y: auto;
  outline-offset: -2px;
}
</style>
