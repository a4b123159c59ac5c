<script setup lang="ts">
import { ListChecks, Plus } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import PageFrame from '@/design/PageFrame.vue'

import RunOutcome from './RunOutcome.vue'
import SetDialog from './SetDialog.vue'
import { isOpen, toSet } from './sets'

const { t, n } = useI18n()
const adding = ref(false)
const listing = useListing((query) => unwrap(api.GET('/api/admin/evaluation/sets', { params: { query } })))
useIntervalFn(() => listing.page?.items.some(({ lastRun }) => isOpen(lastRun)) && listing.reload(), 2000)
</script>

<template>
  <PageFrame :title="t('evaluation.title')" :lead="t('evaluation.lead')">
    <template #actions>
      <NButton type="primary" @click="adding = true"
        ><template #icon><Plus /></template>{{ t('evaluation.set.add') }}</NButton
      >
    </template>
    <PagedList :label="t('evaluation.set.all')" :listing>
      <template #default="{ item }">
        <div class="words">
          <h2>
            <RouterLink :to="toSet(item.id)">{{ item.name }}</RouterLink>
          </h2>
          <p class="muted small truncate">
            {{
              [t('evaluation.questions.count', { count: n(item.questionCount) }, item.questionCount), item.description]
                .filter(Boolean)
                .join(' · ')
            }}
          </p>
        </div>
        <RunOutcome v-if="item.lastRun" :run="item.lastRun" />
        <span v-else class="muted">{{ t('evaluation.runs.never') }}</span>
      </template>
      <template #empty>
        <EmptyState :icon="ListChecks" :title="t('evaluation.set.empty')" :text="t('evaluation.set.emptyText')" />
      </template>
    </PagedList>
    <SetDialog v-if="adding" @saved="$router.push(toSet($event.id))" @close="adding = false" />
  </PageFrame>
</template>

<style scoped>
.words {
  flex: 1 1 240px;
  min-width: 0;
}
a:not(:hover) {
  color: inherit;
  text-decoration: none;
}
</style>
