<script setup lang="ts">
import { Check, ListPlus } from '@lucide/vue'
import { NDropdown } from 'naive-ui'
import { computed, defineAsyncComponent, ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import { useSession } from '@/features/account/session'
import type { Message } from '@/features/portal/message'

import { allSets } from './sets'
import type { QuestionSet, SetQuestion } from './shapes'

const QuestionDialog = defineAsyncComponent(() => import('./QuestionDialog.vue'))

const { message } = defineProps<{ message: Message }>()

const { t } = useI18n()
const session = useSession()
const attempt = useAttempt()
const busy = ref(false)
const editing = ref(false)
const choices = shallowRef<QuestionSet[]>([])
const added = shallowRef<{ set: QuestionSet; question: SetQuestion }>()
const isOffered = computed(
  () =>
    session.isAdmin &&
    (message.outcome === 'answered' || message.outcome === 'not_found') &&
    !message.imageCount &&
    !message.withheld,
)
const withRole = (role: string) => (): Record<string, string> => ({ role })
watch(
  () => message.runId,
  () => (added.value = undefined),
)

/** It asks which set only where there are several, and makes the first. */
async function press() {
  if (added.value) return (editing.value = true)
  if (busy.value) return
  busy.value = true
  await attempt(async () => {
    const sets = await allSets()
    if (sets.length > 1) return (choices.value = sets)
    const body = { name: t('evaluation.turn.firstSet') }
    await addTo(sets[0] ?? (await unwrap(api.POST('/api/admin/evaluation/sets', { body }))))
  })
  busy.value = false
}

async function addTo(set: QuestionSet) {
  const turn = { params: { path: { id: set.id } }, body: { runId: message.runId } }
  added.value = { set, question: await unwrap(api.POST('/api/admin/evaluation/sets/{id}/turns', turn)) }
}
</script>

<template>
  <template v-if="isOffered">
    <NDropdown
      trigger="click"
      placement="bottom-start"
      scrollable
      :style="{ maxHeight: '50dvh', maxWidth: '90vw' }"
      :show="choices.length > 0"
      :options="choices.map(({ name }, key) => ({ key, label: name }))"
      :menu-props="withRole('menu')"
      :node-props="withRole('menuitem')"
      @select="(key: number) => attempt(() => addTo(choices[key]!))"
      @update:show="$event || (choices = [])"
    >
      <button class="row" @click="press">
        <component :is="added ? Check : ListPlus" />
        <span aria-live="polite">{{
          added ? t('evaluation.turn.added', { name: added.set.name }) : t('evaluation.turn.add')
        }}</span>
      </button>
    </NDropdown>
    <QuestionDialog
      v-if="added && editing"
      :id="added.set.id"
      :question="added.question"
      @saved="added = { set: added.set, question: $event }"
      @close="editing = false"
    />
  </template>
</template>
