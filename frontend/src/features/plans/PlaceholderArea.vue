<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

const CONTROLS = '.template :is(input, textarea)'

/** A click writes the placeholder into the field of class `template` that last had the focus, or else the first. */
defineProps<{ names: string[] }>()

const { t } = useI18n()
const area = useTemplateRef('area')
let latest: HTMLInputElement | undefined

function remember({ target }: FocusEvent) {
  if ((target as Element).matches(CONTROLS)) latest = target as HTMLInputElement
}

function insert(name: string) {
  const control = latest?.isConnected ? latest : area.value!.querySelector<HTMLInputElement>(CONTROLS)
  if (!control) return
  if (control !== latest) control.setSelectionRange(control.value.length, control.value.length)
  control.setRangeText(`<<${name}>>`, control.selectionStart!, control.selectionEnd!, 'end')
  control.dispatchEvent(new Event('input', { bubbles: true }))
  control.focus()
}
</script>

<template>
  <div ref="area" class="stack" @focusin="remember">
    <slot />
    <div v-if="names.length" class="names row" role="group" :aria-label="t('plans.insert')">
      <span class="muted small" aria-hidden="true">{{ t('plans.insert') }}</span>
      <button v-for="name in names" :key="name" type="button" class="small" @click="insert(name)">
        {{ `<<${name}>>` }}
      </button>
    </div>
    <slot name="after" />
  </div>
</template>

<style scoped>
.names {
  flex-wrap: wrap;
  gap: 6px;
  margin-top: -6px;
}
button {
  padding: 3px 8px;
  border: 1px solid transparent;
  border-radius: 6px;
  background: var(--accent-soft);
  color: var(--accent-strong);
  font-family: var(--font-code);
  font-variant-ligatures: none;
  overflow-wrap: anywhere;
}
button:hover {
  border-color: var(--accent);
}
</style>
