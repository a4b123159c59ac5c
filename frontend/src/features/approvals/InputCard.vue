<script setup lang="ts">
import { Ban, CircleCheck, CircleX, ClipboardPen, Clock, Hourglass, ShieldQuestionMark } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { computed, nextTick, ref, shallowRef, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import type { InputInfo, PendingInput } from '@/api/types'
import ExactText from '@/design/ExactText.vue'
import FormField from '@/design/FormField.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SchemaForm from '@/features/forms/SchemaForm.vue'

const ICONS = { pending: Hourglass, given: CircleCheck, declined: CircleX, expired: Clock, cancelled: Ban }

/** An event tells less of an input than its own route does. Until that has answered, there are no buttons. */
const props = defineProps<{ input: PendingInput & Partial<InputInfo> }>()
const emit = defineEmits<{ settled: [] }>()

const { t, d } = useI18n()
const answered = shallowRef<InputInfo>()
const shown = computed(() => (props.input.state === 'pending' && answered.value) || props.input)
const state = computed(() => shown.value.state ?? 'pending')
const kind = computed(() => (props.input.kind === 'client' ? 'confirmation' : props.input.kind))
const isForm = computed(() => kind.value === 'form')
const turnIcon = computed(() => (isForm.value ? ClipboardPen : ShieldQuestionMark))
const isMyTurn = computed(() => state.value === 'pending' && shown.value.mayAccept)
const declining = ref(false)
const hasButtons = computed(() =>
  isMyTurn.value ? declining.value || !isForm.value : state.value === 'pending' && shown.value.mayDecline,
)
const reason = ref('')
const wasLate = ref(false)
const status = useTemplateRef('status')
const reasonField = useTemplateRef('reasonField')
const when = (time: string) => d(new Date(time), { dateStyle: 'medium', timeStyle: 'short' })
const standing = computed(() => {
  const { decidedBy: name, mayAccept } = shown.value
  if (state.value === 'pending') return t(`approvals.${kind.value}.${mayAccept ? 'yourTurn' : 'waiting'}`)
  const ending = state.value === 'given' || isForm.value ? `${kind.value}.${state.value}` : state.value
  return name && ['given', 'declined'].includes(state.value)
    ? t(`approvals.${ending}By`, { name })
    : t(`approvals.${ending}`)
})

const { busy, problem, submit } = useSubmission(() =>
  answer(!declining.value, declining.value ? JSON.stringify(reason.value.trim() || null) : 'null'),
)

/** The value goes as the JSON text that it is, so that a long number keeps its digits. */
async function answer(accept: boolean, json: string) {
  const params = { path: { id: props.input.id } }
  const bodySerializer = () => `{"accept":${accept},"value":${json}}`
  try {
    answered.value = await unwrap(api.POST('/api/inputs/{id}', { params, body: { accept }, bodySerializer }))
  } catch (error) {
    if (!hasStatus(error, 409)) throw error
    answered.value = await unwrap(api.GET('/api/inputs/{id}', { params }))
    wasLate.value = true
  }
  // The buttons go away, so the focus must move on.
  status.value?.focus({ preventScroll: true })
  emit('settled')
}

async function askWhy(asking: boolean) {
  declining.value = asking
  await nextTick()
  ;(reasonField.value ?? status.value)?.focus()
}
</script>

<template>
  <section
    class="card stack"
    :class="{ turn: isMyTurn }"
    :aria-label="t(isForm ? 'approvals.form.label' : 'approvals.call', { name: input.name })"
  >
    <header>
      <p ref="status" class="status row" :class="state" role="status" tabindex="-1">
        <component :is="isMyTurn ? turnIcon : ICONS[state]" />{{ standing }}
      </p>
      <p class="muted small">
        <template v-if="state === 'pending'">{{ t('approvals.expires', { time: when(input.expiresAt) }) }}</template>
        <template v-else-if="shown.decidedAt">{{ when(shown.decidedAt) }}</template>
      </p>
    </header>
    <div>
      <p class="name" :class="{ code: !isForm }" dir="auto">{{ input.name }}</p>
      <p class="about muted verbatim" dir="auto">{{ input.description }}</p>
    </div>
    <slot />
    <ExactText
      v-if="input.arguments && !isForm"
      :label="t('approvals.arguments')"
      :text="input.arguments"
      :whole="state === 'pending'"
    />
    <p v-else-if="!isForm" class="muted">{{ t('approvals.withheld') }}</p>
    <p v-else-if="!input.fields" class="muted">{{ t('approvals.form.withheld') }}</p>
    <p v-if="shown.reason" class="verbatim">{{ t('approvals.reasonGiven', { reason: shown.reason }) }}</p>
    <p v-if="shown.outcome && !isForm" :class="shown.outcome === 'ok' ? 'muted' : 'warning'">
      {{ t(`approvals.outcome.${shown.outcome}`) }}
    </p>
    <p v-if="wasLate" class="warning" role="alert">{{ t('approvals.late') }}</p>

    <!-- Hidden, not removed, so that what was typed outlasts a change of mind. -->
    <SchemaForm
      v-if="isForm && isMyTurn"
      v-show="!declining"
      :schema="input.fields ?? {}"
      :values="{}"
      :label="input.name"
      :submit-label="t('approvals.form.accept')"
      :action="(json) => answer(true, json)"
    >
      <template #actions="{ busy: sending }">
        <NButton :disabled="sending" @click="askWhy(true)">{{ t('approvals.declineWithReason') }}</NButton>
      </template>
    </SchemaForm>
    <form v-if="hasButtons" class="stack" @submit.prevent="submit">
      <FormField v-if="declining" v-slot="{ input: field }" :label="t('approvals.reason')">
        <NInput ref="reasonField" v-model:value="reason" placeholder="" :maxlength="500" :input-props="field" />
      </FormField>
      <ProblemNote :text="problem" />
      <div v-if="declining" class="row">
        <NButton type="error" attr-type="submit" :loading="busy">{{ t('approvals.decline') }}</NButton>
        <NButton :disabled="busy" @click="askWhy(false)">{{ t('common.cancel') }}</NButton>
      </div>
      <div v-else class="row">
        <NButton v-if="shown.mayAccept" type="primary" attr-type="submit" :loading="busy">{{
          t(`approvals.${kind}.accept`)
        }}</NButton>
        <NButton :disabled="busy" @click="askWhy(true)">{{ t('approvals.declineWithReason') }}</NButton>
      </div>
    </form>
  </section>
</template>

<style scoped>
section {
  gap: 12px;
  padding: 16px clamp(12px, 3vw, 20px);
  overflow-wrap: anywhere;
}
form {
  gap: 12px;
}
.turn {
  border-color: var(--accent);
  box-shadow: var(--shadow);
}
header {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  gap: 2px 16px;
}
.status {
  font-weight: 600;
  outline: none;
}
.status .lucide {
  color: var(--muted);
}
.turn .status .lucide,
.given .lucide {
  color: var(--accent);
}
.name {
  font-weight: 600;
}
.code {
  font-family: var(--font-code);
}
</style>
