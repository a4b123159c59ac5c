<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { NButton, useMessage } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { onBeforeRouteLeave, onBeforeRouteUpdate } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import type { DataSource } from '@/api/types'
import FormCard from '@/design/FormCard.vue'
import NumberField from '@/design/NumberField.vue'
import { asSaved } from '@/features/people/audience'
import AudienceChoice from '@/features/people/AudienceChoice.vue'

import { namesIn, noEdits } from './policy'
import TableChooser from './TableChooser.vue'

const props = defineProps<{ source: DataSource }>()
const emit = defineEmits<{ saved: [source: DataSource] }>()

const { t } = useI18n()
const toast = useMessage()
const edits = ref(noEdits())
const terms = ref(termsOf(props.source))
const policy = computed(() => ({ ...namesIn(props.source, edits.value), ...terms.value, ...asSaved(terms.value) }))
const saved = computed(() => JSON.stringify({ ...namesIn(props.source, noEdits()), ...termsOf(props.source) }))
const changed = computed(() => JSON.stringify(policy.value) !== saved.value)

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
    <AudienceChoice
      v-model:visibility="terms.visibility"
      v-model:groups="terms.groups"
      :label="t('data.policy.audience')"
      :groups-hint="t('data.policy.groupsHint')"
    />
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
