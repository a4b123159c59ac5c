<script setup lang="ts">
import { ScanSearch, SearchX } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import TextField from '@/design/TextField.vue'

import { useAsker } from './asker'
import AskerField from './AskerField.vue'
import CollectionsField from './CollectionsField.vue'
import GateVerdict from './GateVerdict.vue'
import PassageRanks from './PassageRanks.vue'
import type { Explanation } from './shapes'
import StageTimes from './StageTimes.vue'

const { t } = useI18n()
const linked = useRoute().query
const query = ref(String(linked.question ?? ''))
const after = ref(String(linked.after ?? ''))
const { user, collections, asker } = useAsker()
const isNarrowed = !!(after.value || collections.value.length)
const found = shallowRef<{ user: string | null; explanation: Explanation }>()

const { busy, problem, submit } = useSubmission(async () => {
  const body = { ...asker.value, query: query.value, after: after.value.trim() || null, explain: true }
  found.value = undefined
  const { explanation } = await unwrap(api.POST('/api/admin/search', { body }))
  found.value = { user: body.user, explanation: explanation! }
})
if (query.value) void submit()
</script>

<template>
  <PageFrame :title="t('playground.title')" :lead="t('playground.lead')">
    <form class="card stack" :aria-label="t('playground.title')" @submit.prevent="submit">
      <div class="asked">
        <TextField v-model="query" class="question" :label="t('knowledge.trial.query')" />
        <AskerField v-model="user" />
      </div>
      <details :open="isNarrowed">
        <summary class="muted">{{ t('playground.more') }}</summary>
        <div class="columns">
          <TextField v-model="after" optional :label="t('playground.after')" :hint="t('playground.afterHint')" />
          <CollectionsField v-model="collections" />
        </div>
      </details>
      <ProblemNote :text="problem" />
      <NButton type="primary" attr-type="submit" :loading="busy">{{ t('knowledge.trial.search') }}</NButton>
    </form>

    <LoadState v-if="busy" />
    <template v-else-if="found">
      <GateVerdict :explanation="found.explanation" />
      <section class="stack">
        <h2>{{ found.user ? t('knowledge.trial.ofUser', { name: found.user }) : t('knowledge.trial.ofGuest') }}</h2>
        <StageTimes :explanation="found.explanation" />
        <PassageRanks v-if="found.explanation.passages.length" :explanation="found.explanation" />
        <div v-else class="card">
          <EmptyState :icon="SearchX" :title="t('knowledge.trial.nothing')" :text="t('playground.nothing')" />
        </div>
      </section>
    </template>
    <EmptyState v-else :icon="ScanSearch" :title="t('playground.empty')" :text="t('playground.emptyText')" />
  </PageFrame>
</template>

<style scoped>
form {
  gap: 12px;
  padding: clamp(16px, 3vw, 24px);
}
.asked {
  display: flex;
  flex-wrap: wrap;
  gap: 16px 24px;
}
.asked > * {
  flex: 1 1 220px;
}
.asked .question {
  flex: 3 1 320px;
}
summary {
  width: fit-content;
  cursor: pointer;
}
.columns {
  margin-top: 16px;
}
form > .n-button {
  justify-self: start;
}
</style>
