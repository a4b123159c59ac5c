<script setup lang="ts">
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { Plan } from '@/api/types'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import SidePanel from '@/design/SidePanel.vue'

import PlanOutline from './PlanOutline.vue'

const props = defineProps<{ plan: Plan; restore: (version: number) => Promise<unknown> }>()
defineEmits<{ close: [] }>()

const { t, d } = useI18n()
const attempt = useAttempt()
const restoring = ref(false)
const listing = useListing(async ({ limit, offset }) => {
  const params = { path: { id: props.plan.id }, query: { limit, offset } }
  const { items, total } = await unwrap(api.GET('/api/admin/plans/{id}/versions', { params }))
  // Versions are numbered from 1 and never removed.
  return { total, items: items.map((one) => ({ ...one, id: String(one.version), isLatest: one.version === total })) }
})

async function bringBack(version: number) {
  restoring.value = true
  await attempt(() => props.restore(version))
  restoring.value = false
}
</script>

<template>
  <SidePanel
    :label="t('plans.history.title')"
    :title="t('plans.history.title')"
    :subtitle="t('plans.history.lead')"
    @close="$emit('close')"
  >
    <PagedList v-slot="{ item }" :label="t('plans.history.title')" :listing>
      <details class="grow">
        <summary>
          <strong>{{ t('plans.version', { version: item.version }) }}</strong>
          <span v-if="item.isLatest" class="tag">{{ t('plans.history.latest') }}</span>
          <span class="about muted small">{{
            [
              item.author,
              d(new Date(item.createdAt), { dateStyle: 'medium', timeStyle: 'short' }),
              ...(item.restoredFrom ? [t('plans.history.restoredFrom', { version: item.restoredFrom })] : []),
            ].join(' · ')
          }}</span>
        </summary>
        <div class="stack">
          <PlanOutline :plan="item.definition" />
          <div v-if="!item.isLatest">
            <NButton :disabled="restoring" @click="bringBack(item.version)">{{
              t('plans.history.restore', { version: item.version })
            }}</NButton>
          </div>
        </div>
      </details>
    </PagedList>
  </SidePanel>
</template>

<style scoped>
summary {
  cursor: pointer;
}
strong {
  margin-inline-end: 8px;
  font-weight: 600;
}
.about {
  display: block;
}
details > .stack {
  margin-top: 12px;
}
</style>
