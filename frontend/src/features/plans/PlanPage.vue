<script setup lang="ts">
import { provide } from 'vue'

import { useLoaded } from '@/api/requests'
import type { PlanDefinition } from '@/api/types'
import LoadState from '@/design/LoadState.vue'

import { CATALOGUE, fetchCatalogue } from './catalogue'
import { fetchPlan } from './editing'
import PlanEditor from './PlanEditor.vue'

/** Without an id, the plan is new. */
const props = defineProps<{ id?: string; proposal?: PlanDefinition }>()
defineEmits<{ created: [id: string] }>()

const { data, error, reload } = useLoaded(() =>
  Promise.all([fetchCatalogue(props.id), props.id ? fetchPlan(props.id) : undefined]),
)
provide(CATALOGUE, () => data.value![0])
</script>

<template>
  <PlanEditor v-if="data" :plan="data[1]" :proposal @created="$emit('created', $event)" />
  <LoadState v-else :error @retry="reload" />
</template>
