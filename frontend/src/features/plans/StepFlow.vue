<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { StepDraft } from './draft'
import { KIND_ICONS } from './kinds'

defineProps<{ stages: StepDraft[][] }>()
defineEmits<{ show: [step: StepDraft] }>()

const { t } = useI18n()
</script>

<template>
  <ol class="flow plain-list" :aria-label="t('plans.flow.title')">
    <li v-for="(stage, index) in stages" :key="index" class="stack">
      <p class="eyebrow">
        {{ t(`plans.flow.${index ? 'then' : 'first'}${stage.length > 1 ? 'Together' : ''}`) }}
      </p>
      <button v-for="step in stage" :key="step.key" type="button" class="card row" @click="$emit('show', step)">
        <component :is="KIND_ICONS[step.kind]" class="muted" />
        <span class="truncate">{{ step.title || step.id }}</span>
      </button>
    </li>
  </ol>
</template>

<style scoped>
.flow {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(220px, 100%), 1fr));
  gap: 12px 16px;
  padding: 12px 16px 16px;
  border-radius: var(--radius);
  background: var(--sidebar);
}
li {
  gap: 6px;
}
button {
  padding: 6px 10px;
  border-radius: 8px;
}
</style>
