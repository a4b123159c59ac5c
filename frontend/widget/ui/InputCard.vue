<script setup lang="ts">
import { Hourglass, ShieldQuestionMark } from '@lucide/vue'
import { computed } from 'vue'

import type { PendingInput } from '@/api/types'
import { indented, revealed } from '@/design/exact'

import { useWidget } from '../state'

const { input } = defineProps<{ input: PendingInput }>()
const emit = defineEmits<{ acted: [] }>()

const { t, language, deciders, decide } = useWidget()
const isApproval = computed(() => input.kind === 'approval')
const pieces = computed(() => revealed(indented(input.arguments)))
const time = computed(() =>
  new Date(input.expiresAt).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' }),
)

function answer(accept: boolean) {
  decide(input.id, accept)
  emit('acted')
}
</script>

<template>
  <div class="input" role="group" :aria-label="input.name">
    <h3>
      <component :is="isApproval ? Hourglass : ShieldQuestionMark" />{{ t(isApproval ? 'approval' : 'confirmation') }}
    </h3>
    <p>
      <code>{{ input.name }}</code> <span class="muted" dir="auto">{{ input.description }}</span>
    </p>
    <div class="exact" dir="ltr">
      <component :is="at % 2 ? 'mark' : 'span'" v-for="(piece, at) in pieces" :key="at">{{ piece }}</component>
    </div>
    <p v-if="isApproval" class="line">{{ t('expires', { time }) }}</p>
    <div v-else class="actions">
      <button class="plain" :disabled="!deciders.has(input.id)" @click="answer(false)">{{ t('decline') }}</button>
      <button class="primary" :disabled="!deciders.has(input.id)" @click="answer(true)">{{ t('allow') }}</button>
    </div>
  </div>
</template>
