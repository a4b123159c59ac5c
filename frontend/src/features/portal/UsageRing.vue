<script setup lang="ts">
import { NTooltip } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ContextUse } from '@/api/types'

const NEARLY_FULL = 80

const props = defineProps<{ context: ContextUse }>()

const { t, n } = useI18n()
const explained = ref(false)
const percent = computed(() => Math.min(100, Math.ceil((100 * props.context.usedTokens) / props.context.limitTokens)))
const amount = computed(() =>
  t('portal.context.amount', { used: n(props.context.usedTokens), limit: n(props.context.limitTokens) }),
)
</script>

<template>
  <NTooltip v-model:show="explained" placement="top-end" :width="260">
    <template #trigger>
      <span
        class="usage row muted small"
        role="meter"
        tabindex="0"
        :aria-label="t('portal.context.label')"
        :aria-valuenow="percent"
        :aria-valuetext="amount"
        @focus="explained = true"
        @blur="explained = false"
      >
        <svg viewBox="0 0 20 20" :class="{ warning: percent >= NEARLY_FULL }" aria-hidden="true">
          <circle cx="10" cy="10" r="8" />
          <circle class="used" cx="10" cy="10" r="8" pathLength="100" :stroke-dasharray="`${percent} 100`" />
        </svg>
        {{ n(percent / 100, { style: 'percent' }) }}
      </span>
    </template>
    {{ t('portal.context.explanation', { amount }) }}
  </NTooltip>
</template>

<style scoped>
.usage {
  flex: none;
  gap: 6px;
  padding: 4px;
  border-radius: 6px;
  cursor: help;
}
svg {
  width: 18px;
  height: 18px;
  fill: none;
  stroke: var(--line);
  stroke-width: 3;
  rotate: -90deg;
}
.used {
  stroke: var(--accent);
  stroke-linecap: round;
}
.warning .used {
  stroke: var(--warning);
}
</style>
