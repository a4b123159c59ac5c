<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import SelectField from '@/design/SelectField.vue'

import LogList from './LogList.vue'

const LEVELS = ['error', 'warning']

const { t, n } = useI18n()
const filter = ref({ text: '', from: '', to: '', level: '', source: '' })
const { data: sources, reload } = useLoaded(() => unwrap(api.GET('/api/admin/logs/system/sources')))
const load = (query: object) => unwrap(api.GET('/api/admin/logs/system', { params: { query } }))
const any = computed(() => ({ value: '', label: t('logs.filter.any') }))
</script>

<template>
  <LogList v-model="filter" texts="logs.system" path="/api/admin/logs/system" :load @refresh="reload">
    <template #filters>
      <SelectField
        v-model="filter.level"
        :label="t('logs.system.level')"
        :options="[any, ...LEVELS.map((value) => ({ value, label: t(`logs.levels.${value}`) }))]"
        optional
      />
      <SelectField
        v-model="filter.source"
        :label="t('logs.system.source')"
        :options="[any, ...(sources?.items ?? [])]"
        optional
      />
    </template>
    <template #summary="{ entry }">
      <span class="message truncate">{{ entry.message }}</span>
      <span class="facts row muted small">
        <span class="tag" :class="entry.level === 'error' ? 'danger' : 'warning'">{{
          t(`logs.levels.${entry.level}`)
        }}</span>
        <span class="truncate">{{ entry.source }}</span>
        <span v-if="entry.count > 1">{{ t('logs.system.times', { count: n(entry.count) }, entry.count) }}</span>
      </span>
    </template>
    <template #details="{ entry }">
      <pre>{{ [entry.message, entry.trace].filter(Boolean).join('\n\n') }}</pre>
    </template>
  </LogList>
</template>

<style scoped>
.message {
  display: block;
  font-weight: 500;
}
.facts {
  flex-wrap: wrap;
}
</style>
