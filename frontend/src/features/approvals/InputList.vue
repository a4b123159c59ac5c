<script setup lang="ts">
import { Inbox, RefreshCw } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useErrorText } from '@/api/requests'
import EmptyState from '@/design/EmptyState.vue'
import { PAGE_SIZE, useListing } from '@/design/listing'
import LoadState from '@/design/LoadState.vue'
import PageStepper from '@/design/PageStepper.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import InputCard from './InputCard.vue'
import { useWaitingCount } from './waiting'

const props = defineProps<{ state: 'pending' | 'decided' }>()

const { t, d } = useI18n()
const errorText = useErrorText()
const waiting = useWaitingCount()
const settledHere = ref(0)
const listing = useListing(async ({ limit, offset }) => {
  const request = unwrap(api.GET('/api/inputs', { params: { query: { state: props.state, limit, offset } } }))
  const [page] = await Promise.all([request, waiting.reload()])
  settledHere.value = 0
  return page
})
// A list that refreshed itself could slide another call under the pointer, so it only says that it is out of date.
const isStale = computed(
  () => props.state === 'pending' && !!listing.page && waiting.count !== listing.page.total - settledHere.value,
)

watch(isStale, (stale) => stale && !listing.page?.total && listing.reload())

async function noteSettled() {
  await waiting.reload()
  settledHere.value++
}

/** Calls that were settled on this page have left the server's list, and the rest have moved up. */
function turnTo(offset: number) {
  const target = offset > listing.offset ? offset - settledHere.value : offset
  if (target === listing.offset) void listing.reload()
  else listing.turnTo(Math.max(target, 0))
}
</script>

<template>
  <LoadState v-if="!listing.page" :error="listing.error" @retry="listing.reload" />
  <div v-else class="stack">
    <div class="head row">
      <p class="grow muted" role="status">{{ isStale ? t('approvals.changed') : '' }}</p>
      <NButton size="small" :type="isStale ? 'primary' : 'default'" @click="listing.reload"
        ><template #icon><RefreshCw /></template>{{ t('logs.refresh') }}</NButton
      >
    </div>
    <ProblemNote v-if="listing.error" :text="errorText(listing.error)" />
    <div v-if="!listing.page.total" class="card">
      <EmptyState :icon="Inbox" :title="t(`approvals.lists.${state}.empty`)" :text="t('approvals.emptyText')" />
    </div>
    <InputCard v-for="input in listing.page.items" :key="input.id" :input @settled="noteSettled">
      <div class="asked">
        <p class="eyebrow">
          {{
            t(input.asker ? 'approvals.askedBy' : 'approvals.askedByGuest', {
              name: input.asker,
              time: d(new Date(input.createdAt), { dateStyle: 'medium', timeStyle: 'short' }),
            })
          }}
        </p>
        <p class="verbatim" dir="auto">{{ input.question }}</p>
        <RouterLink v-if="input.planRunId" :to="{ name: 'plan-run', params: { id: input.planRunId } }">{{
          t('approvals.openRun')
        }}</RouterLink>
        <RouterLink
          v-if="input.conversationId"
          :to="{ name: 'conversation', params: { conversationId: input.conversationId } }"
          >{{ t('approvals.open') }}</RouterLink
        >
      </div>
    </InputCard>
    <PageStepper :offset="listing.offset" :total="listing.page.total" :size="PAGE_SIZE" @update:offset="turnTo" />
  </div>
</template>

<style scoped>
.asked {
  padding-inline-start: 12px;
  border-inline-start: 2px solid var(--line);
}
</style>
