<script setup lang="ts" generic="Entry extends { id: number; at: string }">
import { Download, RefreshCw, ScrollText } from '@lucide/vue'
import { watchDebounced } from '@vueuse/core'
import { NButton, NInput } from 'naive-ui'
import { computed, ref, shallowRef, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { useLoaded } from '@/api/requests'
import { appPath } from '@/basePath'
import EmptyState from '@/design/EmptyState.vue'
import FormField from '@/design/FormField.vue'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'
import PageStepper from '@/design/PageStepper.vue'

import { toQuery, type Filter } from './filter'

const PAGE_SIZE = 50

const props = defineProps<{
  /** Where its `title` and `empty` texts are. */
  texts: string
  /** The route that lists it. */
  path: string
  load: (query: { limit: number; offset: number }) => Promise<{ items: Entry[]; total: number }>
}>()
const emit = defineEmits<{ refresh: [] }>()
const filter = defineModel<Filter>({ required: true })

const { t, n, d } = useI18n()
const list = useTemplateRef('list')
const offset = ref(0)
const query = shallowRef(toQuery(filter.value))
const isFiltered = computed(() => Object.keys(query.value).length > 0)
const exportUrl = computed(() => appPath(`${props.path}/export?${new URLSearchParams(query.value)}`))
const {
  data: page,
  error,
  loading,
  reload,
} = useLoaded(() => props.load({ ...query.value, limit: PAGE_SIZE, offset: offset.value }), [query, offset])

watchDebounced(filter, () => ([query.value, offset.value] = [toQuery(filter.value), 0]), { deep: true, debounce: 250 })

function clear() {
  for (const key of Object.keys(filter.value)) filter.value[key] = ''
}

function refresh() {
  emit('refresh')
  void reload()
}
</script>

<template>
  <section class="stack" :aria-label="t(`${texts}.title`)">
    <div class="filters" role="search">
      <FormField v-slot="{ input }" :label="t('logs.filter.text')">
        <NInput v-model:value="filter.text" placeholder="" :maxlength="200" :input-props="input" />
      </FormField>
      <slot name="filters" />
      <FormField v-slot="{ input }" :label="t('logs.filter.from')">
        <input v-model="filter.from" v-bind="input" type="date" :max="filter.to || '9998-12-31'" />
      </FormField>
      <FormField v-slot="{ input }" :label="t('logs.filter.to')">
        <input v-model="filter.to" v-bind="input" type="date" :min="filter.from" max="9998-12-31" />
      </FormField>
    </div>

    <div class="tools row">
      <p class="muted" role="status">
        {{ page && !error ? t('logs.count', { count: n(page.total) }, page.total) : '' }}
      </p>
      <NButton v-if="isFiltered" size="small" quaternary @click="clear">{{ t('logs.filter.clear') }}</NButton>
      <IconButton :icon="RefreshCw" :label="t('logs.refresh')" :aria-busy="loading" @click="refresh" />
      <NButton v-if="page?.total" tag="a" download :href="exportUrl">
        <template #icon><Download /></template>{{ t('logs.export') }}
      </NButton>
    </div>

    <LoadState v-if="!page || error" :error @retry="refresh" />
    <div v-else-if="!page.total" class="card">
      <EmptyState :icon="ScrollText" :title="t(isFiltered ? 'logs.noMatch' : `${texts}.empty`)" />
    </div>
    <template v-else>
      <div ref="list" class="card divided">
        <details v-for="entry in page.items" :key="entry.id">
          <summary>
            <span class="heading">
              <span class="words"><slot name="summary" :entry /></span>
              <time class="muted small" :datetime="entry.at">{{
                d(new Date(entry.at), { dateStyle: 'medium', timeStyle: 'medium' })
              }}</time>
            </span>
          </summary>
          <div class="more stack"><slot name="details" :entry /></div>
        </details>
      </div>
      <PageStepper
        v-model:offset="offset"
        :total="page.total"
        :size="PAGE_SIZE"
        @update:offset="list?.scrollIntoView()"
      />
    </template>
  </section>
</template>

<style scoped>
.filters {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(138px, 1fr));
  gap: 12px;
}
input[type='date'] {
  min-width: 0;
  height: 36px;
  padding-inline: 8px;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: var(--page);
  color: inherit;
  font: inherit;
}
.tools {
  flex-wrap: wrap;
}
.tools p {
  margin-inline-end: auto;
}
[aria-busy='true'] {
  opacity: 0.4;
}
summary {
  margin-inline-start: 32px;
  padding: 10px 16px 10px 2px;
  list-style-position: outside;
  outline-offset: -2px;
  cursor: pointer;
}
summary::marker {
  color: var(--muted);
}
.heading {
  display: flex;
  flex-wrap: wrap;
  align-items: baseline;
  gap: 0 16px;
}
.words {
  flex: 1 1 300px;
  min-width: 0;
}
time {
  font-variant-numeric: tabular-nums;
}
.more {
  padding: 0 16px 16px 34px;
}
.more :deep(pre) {
  margin: 0;
  padding: 12px;
  border-radius: 8px;
  background: var(--sidebar);
  font: var(--text-xs) / 1.6 var(--font-code);
  white-space: pre-wrap;
}
</style>
