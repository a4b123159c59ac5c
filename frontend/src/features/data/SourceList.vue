<script setup lang="ts">
import { ChevronRight, Database, Plus, Sheet } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import ConnectionDialog from './ConnectionDialog.vue'
import SourceState from './SourceState.vue'

const { t } = useI18n()
const adding = ref(false)
const {
  data: page,
  error,
  reload,
} = useLoaded(() => unwrap(api.GET('/api/admin/data-sources', { params: { query: { limit: 1000 } } })))
</script>

<template>
  <PageFrame :title="t('data.title')" :lead="t('data.lead')">
    <template #actions>
      <NButton type="primary" @click="adding = true"
        ><template #icon><Plus /></template>{{ t('data.add') }}</NButton
      >
    </template>
    <LoadState v-if="!page" :error @retry="reload" />
    <div v-else-if="!page.total" class="card">
      <EmptyState :icon="Database" :title="t('data.empty')" :text="t('data.emptyText')" />
    </div>
    <ul v-else class="card plain-list divided" :aria-label="t('data.sources')">
      <li v-for="source in page.items" :key="source.id">
        <span class="icon-badge"><component :is="source.documentId ? Sheet : Database" /></span>
        <div class="grow">
          <h2>
            <RouterLink :to="{ query: { source: source.id } }">{{ source.name }}</RouterLink>
          </h2>
          <p class="muted small truncate">{{ source.address ?? t('data.fromDocument') }}</p>
          <SourceState class="state" :source />
        </div>
        <ChevronRight class="onward muted" />
      </li>
    </ul>
    <ConnectionDialog v-if="adding" @saved="$router.push({ query: { source: $event.id } })" @close="adding = false" />
  </PageFrame>
</template>

<style scoped>
li {
  position: relative;
  display: flex;
  align-items: start;
  gap: 16px;
  padding: 16px clamp(12px, 3vw, 20px);
}
a {
  color: inherit;
  text-decoration: none;
}
a::after {
  position: absolute;
  inset: 0;
  content: '';
}
a:hover {
  color: var(--accent);
}
.state {
  margin-top: 8px;
}
.onward {
  align-self: center;
}
</style>
