<script setup lang="ts">
import { TriangleAlert } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { indented, revealed } from './exact'

/** `whole` never scrolls, so that nothing that is being agreed to lies out of sight. */
const props = defineProps<{ label: string; text: string; whole?: boolean }>()

const { t } = useI18n()
const pieces = computed(() => revealed(indented(props.text.replaceAll('\r\n', '\n'))))
</script>

<template>
  <div class="exact stack">
    <p class="eyebrow">{{ label }}</p>
    <div class="text verbatim" :class="{ whole }" role="group" :aria-label="label" :tabindex="whole ? undefined : 0">
      <component :is="index % 2 ? 'mark' : 'span'" v-for="(piece, index) in pieces" :key="index">{{ piece }}</component>
    </div>
    <p v-if="pieces.length > 1" class="row warning small"><TriangleAlert />{{ t('common.unseen') }}</p>
  </div>
</template>

<style scoped>
.exact {
  gap: 6px;
}
.text {
  padding: 10px 12px;
  overflow: auto;
  border-radius: 8px;
  background: var(--sidebar);
  font-family: var(--font-code);
  font-size: 0.8125rem;
  overflow-wrap: anywhere;
  direction: ltr;
}
.text:not(.whole) {
  max-height: 320px;
}
mark {
  background: color-mix(in srgb, var(--warning) 25%, transparent);
}
</style>
