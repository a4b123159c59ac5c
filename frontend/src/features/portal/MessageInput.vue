<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useErrorText, useLoaded } from '@/api/requests'
import type { PendingInput } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'
import { useSession } from '@/features/account/session'
import InputCard from '@/features/approvals/InputCard.vue'
import { useWaitingCount } from '@/features/approvals/waiting'

/** `outcome` is how its turn or step stands. */
const props = defineProps<{ input: PendingInput; outcome?: string }>()
defineEmits<{ settled: [] }>()

const { t } = useI18n()
const errorText = useErrorText()
const waiting = useSession().user && useWaitingCount()
// No event tells who decided, or how: that the run goes on is the only sign.
const { data, error, reload } = useLoaded(
  () => unwrap(api.GET('/api/inputs/{id}', { params: { path: { id: props.input.id } } })),
  [() => props.input.state, () => props.outcome],
)
const known = computed(() => data.value ?? props.input)

watch(
  () => data.value?.state,
  (now, before) => (now === 'pending' || before) && waiting?.reload(),
)
</script>

<template>
  <InputCard :input="known" @settled="$emit('settled')">
    <ProblemNote v-if="error && known.state === 'pending'" :text="errorText(error)">
      <NButton size="small" @click="reload">{{ t('common.retry') }}</NButton>
    </ProblemNote>
  </InputCard>
</template>
