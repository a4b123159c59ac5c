<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { PlanDefinition } from '@/api/types'
import ExactText from '@/design/ExactText.vue'

import { toDraft } from './draft'
import { KIND_ICONS } from './kinds'

const props = defineProps<{ plan: PlanDefinition }>()

const { t } = useI18n()
const draft = computed(() => toDraft(props.plan))
</script>

<template>
  <div>
    <h3>{{ plan.name }}</h3>
    <p class="muted">{{ plan.description }}</p>
  </div>
  <div v-if="plan.parameters.length">
    <p class="eyebrow">{{ t('plans.sections.parameters') }}</p>
    <p v-for="{ name, type } in draft.parameters" :key="name">{{ name }} · {{ t(`plans.types.${type}`) }}</p>
  </div>
  <div v-for="step in draft.steps" :key="step.id">
    <p class="eyebrow row"><component :is="KIND_ICONS[step.kind]" />{{ step.title || step.id }}</p>
    <p class="verbatim">{{ step.subject }}</p>
  </div>
  <ExactText :label="t('plans.history.whole')" :text="JSON.stringify(plan)" />
</template>
