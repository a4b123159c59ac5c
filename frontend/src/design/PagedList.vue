<script setup lang="ts" generic="Item extends { id: string }">
import { SearchX } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useErrorText } from '@/api/requests'

import EmptyState from './EmptyState.vue'
import { type Page, PAGE_SIZE } from './listing'
import LoadState from './LoadState.vue'
import PageStepper from './PageStepper.vue'
import ProblemNote from './ProblemNote.vue'

/** The `empty` slot is for a list that is empty though nothing was searched for. */
defineProps<{
  label: string
  listing: {
    page?: Page<Item>
    search?: string
    error: unknown
    offset: number
    reload: () => unknown
    turnTo: (offset: number) => unknown
  }
}>()

const { t } = useI18n()
const errorText = useErrorText()
</script>

<template>
  <LoadState v-if="!listing.page" :error="listing.error" @retry="listing.reload" />
  <div v-else class="stack">
    <ProblemNote v-if="listing.error" :text="errorText(listing.error)">
      <NButton size="small" @click="listing.reload">{{ t('common.retry') }}</NButton>
    </ProblemNote>
    <ul v-if="listing.page.total" class="card plain-list divided" :aria-label="label">
      <li v-for="item in listing.page.items" :key="item.id" class="row"><slot :item /></li>
    </ul>
    <div v-else class="card" role="status">
      <slot v-if="$slots.empty && !listing.search" name="empty" />
      <EmptyState v-else :icon="SearchX" :title="t('people.noMatch')" />
    </div>
    <PageStepper
      :offset="listing.offset"
      :total="listing.page.total"
      :size="PAGE_SIZE"
      @update:offset="listing.turnTo"
    />
  </div>
</template>

<style scoped>
.stack {
  gap: 12px;
}
li {
  flex-wrap: wrap;
  gap: 6px 14px;
  padding: 12px 12px 12px 16px;
  overflow-wrap: anywhere;
}
</style>
