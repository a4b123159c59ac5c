<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Visibility } from '@/api/types'
import CardChoice from '@/design/CardChoice.vue'

import GroupChoice from './GroupChoice.vue'

defineProps<{ label: string; groupsHint: string }>()
const visibility = defineModel<Visibility>('visibility', { required: true })
const groups = defineModel<string[]>('groups', { required: true })

const { t } = useI18n()
const options = computed(() =>
  (['private', 'signed-in', 'public'] as const).map((value) => ({
    value,
    label: t(`people.audience.${value}`),
    text: t(`people.audience.${value}Text`),
  })),
)
</script>

<template>
  <CardChoice v-model="visibility" :label :options />
  <GroupChoice v-if="visibility === 'private'" v-model="groups" :hint="groupsHint" />
</template>
