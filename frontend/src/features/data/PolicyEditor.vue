<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { NButton, NSelect, useMessage } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { onBeforeRouteLeave, onBeforeRouteUpdate } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded, useSubmission } from '@/api/requests'
import type { DataSource } from '@/api/types'
import FormCard from '@/design/FormCard.vue'
import FormField from '@/design/FormField.vue'
import NumberField from '@/design/NumberField.vue'
import SelectField from '@/design/SelectField.vue'

import { namesIn, noEdits } from './policy'
import TableChooser from './TableChooser.vue'

const props = defineProps<{ source: DataSource }>()
const emit = defineEmits<{ saved: [source: DataSource] }>()

const { t } = useI18n()
const toast = useMessage()
const edits = ref(noEdits())
const terms = ref(termsOf(props.source))
const policy = computed(() => ({ ...namesIn(props.source, edits.value), ...terms.value }))
const saved = computed(() => JSON.stringify({ ...namesIn(props.source, noEdits()), ...termsOf(props.source) }))
const changed = computed(() => JSON.stringify(policy.value) !== saved.value)
const audiences = (['private', 'signed-in', 'public'] as const).map((value) => ({
  value,
  label: t(`data.audience.${value}`),
}))
// Only suggestions: a name can be typed without them.
const { data: groups } = useLoaded(async () => {
  const { items } = await unwrap(api.GET('/api/admin/groups', { params: { query: { limit: 1000 } } }))
  return items.map(({ name }) => ({ value: name, label: name }))
})

function termsOf({ policy }: DataSource) {
  const { visibility = 'private', groups = [], maxRows = 1000, timeoutSeconds = 15 } = policy ?? {}
  return { visibility, groups, maxRows, timeoutSeconds }
}

const { busy, problem, submit } = useSubmission(async () => {
  const body = policy.value
  const source = await unwrap(
    api.PUT('/api/admin/data-sources/{id}/policy', { params: { path: { id: props.source.id } }, body }),
  )
  // What was changed while the request was on its way stays unsaved, and on screen.
  if (body === policy.value) [edits.value, terms.value] = [noEdits(), termsOf(source)]
  emit('saved', source)
  toast.success(t('settings.saved'))
})

const mayLeave = () => !changed.value || confirm(t('settings.leave'))
onBeforeRouteLeave(mayLeave)
onBeforeRouteUpdate(mayLeave)
useEventListener('beforeunload', (event) => changed.value && event.preventDefault())
</script>

<template>
  <FormCard :title="t('data.policy.heading')" :lead="t('data.policy.lead')" :problem @submit="submit">
    <TableChooser
      :tables="source.tables"
      :edits
      @table="(name, allowed) => edits.tables.set(name, allowed)"
      @column="(name, decision) => edits.columns.set(name, decision)"
    />
    <div class="columns">
      <SelectField v-model="terms.visibility" :label="t('data.policy.audience')" :options="audiences" />
      <FormField
        v-if="terms.visibility === 'private'"
        v-slot="{ input }"
        :label="t('data.policy.groups')"
        :hint="t('data.policy.groupsHint')"
      >
        <NSelect
          v-model:value="terms.groups"
          role="group"
          multiple
          filterable
          tag
          placeholder=""
          :aria-label="t('data.policy.groups')"
          :options="groups"
          :input-props="input"
        >
          <template #empty>{{ t('data.policy.noGroups') }}</template>
        </NSelect>
      </FormField>
    </div>
    <div class="columns">
      <NumberField
        v-model="terms.maxRows"
        :label="t('data.policy.maxRows')"
        :hint="t('data.policy.maxRowsHint')"
        :min="1"
        :max="10000"
        whole
      />
      <NumberField
        v-model="terms.timeoutSeconds"
        :label="t('data.policy.timeout')"
        :hint="t('data.policy.timeoutHint')"
        :min="0.1"
        :max="120"
      />
    </div>
    <template #footer>
      <span class="grow muted small" role="status">{{ changed ? t('settings.unsaved') : '' }}</span>
      <NButton :type="changed ? 'primary' : 'default'" attr-type="submit" :loading="busy">{{
        t('common.save')
      }}</NButton>
    </template>
  </FormCard>
</template>
