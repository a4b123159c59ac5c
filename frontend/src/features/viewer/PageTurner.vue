<script setup lang="ts">
import { ChevronLeft, ChevronRight } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import IconButton from '@/design/IconButton.vue'

const props = defineProps<{ total: number; unit: string }>()
const page = defineModel<number>({ required: true })

const { t, n } = useI18n()

function jump({ target }: Event) {
  const field = target as HTMLInputElement
  const wanted = Math.min(Math.max(Number.parseInt(field.value) || page.value, 1), props.total)
  page.value = wanted
  field.value = String(wanted)
}
</script>

<template>
  <div v-if="total > 1" class="turner row small muted">
    <IconButton :icon="ChevronLeft" :label="t('common.previous')" :disabled="page <= 1" @click="page--" />
    <label class="row"
      >{{ unit
      }}<input :value="page" inputmode="numeric" :style="{ width: `${String(total).length + 3}ch` }" @change="jump"
    /></label>
    <span>{{ t('viewer.of', { total: n(total) }) }}</span>
    <IconButton :icon="ChevronRight" :label="t('common.next')" :disabled="page >= total" @click="page++" />
  </div>
</template>

<style scoped>
.turner,
label {
  gap: 5px;
  white-space: nowrap;
}
input {
  padding: 3px 0;
  border: 1px solid var(--line);
  border-radius: 6px;
  background: var(--page);
  color: var(--text);
  font: inherit;
  text-align: center;
}
@media (pointer: coarse) {
  /* iOS zooms into any field with smaller text. */
  input {
    font-size: var(--text-md);
  }
}
</style>
