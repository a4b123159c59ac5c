<script setup lang="ts">
import { CircleCheck, ScanSearch } from '@lucide/vue'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'

import GradedAnswer from './GradedAnswer.vue'
import QuestionText from './QuestionText.vue'
import type { QuestionForm, SetRun } from './shapes'

const { run } = defineProps<{ run: SetRun }>()

const { t } = useI18n()
const filters = run.proposal ? (['changed', 'missed', 'all'] as const) : (['missed', 'all'] as const)
const only = ref<'changed' | 'missed' | 'all'>(filters[0])
const listing = useListing(
  async (window) => {
    const params = { path: { id: run.id }, query: { ...window, only: only.value } }
    const { items, total } = await unwrap(api.GET('/api/admin/evaluation/runs/{id}/results', { params }))
    return {
      total,
      items: items.map((item, index) => ({ ...item, id: `${params.query.only} ${window.offset + index}` })),
    }
  },
  [only],
)
watch(() => run.done, listing.reload)
// A run that was stopped cannot speak for the questions that it never asked.
const noneText = computed(() => t(`evaluation.results.none.${run.status === 'completed' ? only.value : 'yet'}`))

const inPlayground = ({ question, previous }: QuestionForm) => ({
  name: 'playground',
  query: { question, after: previous ?? undefined, user: run.user ?? '', collection: run.collections ?? undefined },
})
</script>

<template>
  <section class="results stack" :aria-label="t('evaluation.results.title')">
    <div class="tabs">
      <button v-for="name in filters" :key="name" :aria-current="name === only" @click="only = name">
        {{ t(`evaluation.results.only.${name}`) }}
      </button>
    </div>
    <PagedList :label="t('evaluation.results.title')" :listing>
      <template #default="{ item }">
        <QuestionText class="grow" :question="item.question" />
        <span v-if="item.change" class="tag" :class="item.change">{{
          t(`evaluation.changes.${item.change}.name`)
        }}</span>
        <RouterLink v-else class="why row small" :to="inPlayground(item.question)"
          ><ScanSearch />{{ t('evaluation.results.why') }}</RouterLink
        >
        <div class="columns">
          <template v-if="item.before && item.change !== 'same'">
            <GradedAnswer :graded="item.before" :title="t('evaluation.preview.before')" />
            <GradedAnswer :graded="item.result" :title="t('evaluation.preview.after')" />
          </template>
          <GradedAnswer v-else :graded="item.result" />
        </div>
      </template>
      <template #empty><EmptyState :icon="CircleCheck" :title="noneText" /></template>
    </PagedList>
  </section>
</template>

<style scoped>
.results {
  gap: 24px;
}
.columns {
  flex-basis: 100%;
  min-width: 0;
  gap: 12px 24px;
}
.why,
.tag {
  align-self: start;
  gap: 4px;
  text-decoration: none;
}
.why {
  min-height: 24px;
}
.better {
  color: var(--accent-strong);
}
.worse {
  color: var(--danger);
}
</style>
