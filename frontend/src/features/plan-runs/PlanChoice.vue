<script setup lang="ts">
import { ChevronRight, Workflow } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import SearchField from '@/design/SearchField.vue'
import { useSession } from '@/features/account/session'

const FEW = 5

const { t } = useI18n()
const session = useSession()
const listing = useListing((query) => unwrap(api.GET('/api/plans', { params: { query } })))
</script>

<template>
  <SearchField
    v-if="listing.typed || listing.search || (listing.page?.total ?? 0) > FEW"
    v-model="listing.typed"
    :label="t('planRuns.plans.search')"
  />
  <PagedList :label="t('planRuns.plans.title')" :listing>
    <template #default="{ item }">
      <RouterLink class="plan row grow" :to="{ name: 'start-plan', params: { id: item.id } }">
        <span class="icon-badge"><Workflow /></span>
        <div class="grow">
          <h2 dir="auto">{{ item.name }}</h2>
          <p class="about muted" dir="auto">{{ item.description }}</p>
        </div>
        <span v-if="item.serviceGroup !== 'default'" class="group tag truncate muted">{{ item.serviceGroup }}</span>
        <ChevronRight class="muted" />
      </RouterLink>
    </template>
    <template #empty>
      <EmptyState :icon="Workflow" :title="t('planRuns.plans.empty')" :text="t('planRuns.plans.emptyText')">
        <RouterLink v-if="session.isAdmin" to="/admin/plans">{{ t('planRuns.plans.manage') }}</RouterLink>
      </EmptyState>
    </template>
  </PagedList>
</template>

<style scoped>
.plan {
  gap: 14px;
  color: inherit;
  text-decoration: none;
}
.plan:hover h2 {
  color: var(--accent);
}
.about {
  display: -webkit-box;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 2;
}
.group {
  max-width: 25%;
}
</style>
