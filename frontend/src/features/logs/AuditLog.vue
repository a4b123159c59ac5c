<script setup lang="ts">
import { NInput } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { AuditEntry } from '@/api/types'
import FormField from '@/design/FormField.vue'
import SelectField from '@/design/SelectField.vue'

import LogList from './LogList.vue'

const OUTCOMES = ['ok', 'refused', 'failed', 'stopped']

const { t, te, n, locale } = useI18n()
const filter = ref({ text: '', from: '', to: '', actor: '', action: '', outcome: '' })
const { data: actions, reload } = useLoaded(() => unwrap(api.GET('/api/admin/logs/audit/actions')))
const load = (query: object) => unwrap(api.GET('/api/admin/logs/audit', { params: { query } }))

const worded = (kind: string, name: string) => (te(`logs.${kind}.${name}`, 'en') ? t(`logs.${kind}.${name}`) : name)
const actorName = (actor: string) => (/^\(\w+\)$/.test(actor) ? worded('actors', actor.slice(1, -1)) : actor)
const any = computed(() => ({ value: '', label: t('logs.filter.any') }))
const actionOptions = computed(() =>
  (actions.value?.items ?? [])
    .map((value) => ({ value, label: worded('actions', value) }))
    .sort((one, other) => one.label.localeCompare(other.label, locale.value)),
)

function facts({ actor, action, target, address, outcome, durationMs }: AuditEntry) {
  const duration = durationMs !== null && n(durationMs, { style: 'unit', unit: 'millisecond' })
  const all = { actor, action, target, outcome: worded('outcomes', outcome), duration, address }
  return Object.entries(all).filter(([, value]) => value)
}
</script>

<template>
  <LogList v-model="filter" texts="logs.audit" path="/api/admin/logs/audit" :load @refresh="reload">
    <template #filters>
      <FormField v-slot="{ input }" :label="t('logs.audit.actor')">
        <NInput v-model:value="filter.actor" placeholder="" :maxlength="200" :input-props="input" />
      </FormField>
      <SelectField
        v-model="filter.action"
        :label="t('logs.audit.action')"
        :options="[any, ...actionOptions]"
        optional
      />
      <SelectField
        v-model="filter.outcome"
        :label="t('logs.audit.outcome')"
        :options="[any, ...OUTCOMES.map((value) => ({ value, label: worded('outcomes', value) }))]"
        optional
      />
    </template>
    <template #summary="{ entry }">
      <span class="action">{{ worded('actions', entry.action) }}</span>
      <span v-if="entry.outcome !== 'ok'" class="tag" :class="entry.outcome === 'failed' ? 'danger' : 'warning'">{{
        worded('outcomes', entry.outcome)
      }}</span>
      <span class="who muted small truncate">{{
        [actorName(entry.actor), entry.target !== entry.actor && entry.target].filter(Boolean).join(' · ')
      }}</span>
    </template>
    <template #details="{ entry }">
      <dl class="small">
        <template v-for="[name, value] in facts(entry)" :key="name">
          <dt class="muted">{{ t(`logs.audit.${name}`) }}</dt>
          <dd>{{ value }}</dd>
        </template>
      </dl>
      <pre v-if="Object.keys(entry.detail).length">{{ JSON.stringify(entry.detail, null, 2) }}</pre>
    </template>
  </LogList>
</template>

<style scoped>
.action {
  margin-inline-end: 8px;
  font-weight: 500;
}
.who {
  display: block;
}
dl {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 4px 16px;
}
dl,
dd {
  margin: 0;
}
</style>
