<script setup lang="ts">
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { DataSource } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

const DATE_ORDERS = ['', 'day-first', 'month-first'] as const
const DECIMAL_MARKS = ['', 'point', 'comma'] as const

const { source, documentId } = defineProps<{ source: DataSource; documentId: string }>()
const emit = defineEmits<{ saved: [source: DataSource] }>()

const { t } = useI18n()
const name = ref(source.name)
const dateOrder = ref<(typeof DATE_ORDERS)[number]>('')
const decimalMark = ref<(typeof DECIMAL_MARKS)[number]>('')

function worded<Value extends string>(values: readonly Value[]) {
  return values.map((value) => ({ value, label: t(`data.spreadsheet.${value || 'unchanged'}`) }))
}

async function save() {
  const body = {
    documentId,
    name: name.value,
    dateOrder: dateOrder.value || null,
    decimalMark: decimalMark.value || null,
  }
  emit('saved', await unwrap(api.POST('/api/admin/data-sources/from-document', { body })))
}
</script>

<template>
  <FormDialog :title="t('data.change')" :submit-label="t('common.save')" :action="save">
    <TextField v-model="name" :label="t('data.name')" :hint="t('data.nameHint')" />
    <p class="muted">{{ t('data.spreadsheet.lead') }}</p>
    <SelectField v-model="dateOrder" optional :label="t('data.spreadsheet.dates')" :options="worded(DATE_ORDERS)" />
    <SelectField
      v-model="decimalMark"
      optional
      :label="t('data.spreadsheet.numbers')"
      :options="worded(DECIMAL_MARKS)"
    />
  </FormDialog>
</template>
