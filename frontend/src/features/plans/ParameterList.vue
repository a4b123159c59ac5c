<script setup lang="ts">
import { Plus } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

import { lines, type ParameterDraft, toParameterDraft, TYPES, unusedName } from './draft'
import NameField from './NameField.vue'
import OrderButtons from './OrderButtons.vue'

/** A plan's parameters and a form's fields are the same thing under two names. */
const props = defineProps<{ noun: 'parameter' | 'field' }>()
const rows = defineModel<ParameterDraft[]>({ required: true })
defineEmits<{ rename: [from: string, to: string] }>()

const { t } = useI18n()
const types = computed(() => TYPES.map((value) => ({ value, label: t(`plans.types.${value}`) })))
const names = computed(() => rows.value.map(({ name }) => name))
const called = (index: number) => t(`plans.${props.noun}.numbered`, { number: index + 1 })

function add() {
  rows.value.push(toParameterDraft({ name: unusedName(props.noun, names.value) }))
}

function presets({ type, choices, default: chosen }: ParameterDraft) {
  const known = type === 'choice' ? lines(choices) : ['true', 'false']
  const label = (value: string) => (type === 'boolean' && known.includes(value) ? t(`forms.${value}`) : value)
  return [...new Set(['', ...known, chosen])].map((value) => ({ value, label: label(value) || t('forms.unset') }))
}
</script>

<template>
  <div v-for="(row, index) in rows" :key="row.key" class="parameter stack" role="group" :aria-label="called(index)">
    <div class="three">
      <NameField v-model="row.name" :label="t('plans.name')" :names @rename="(from, to) => $emit('rename', from, to)" />
      <SelectField v-model="row.type" :label="t('plans.parameter.type')" :options="types" @change="row.default = ''" />
      <TextField v-model="row.label" optional :label="t('plans.parameter.label')" />
    </div>
    <TextField
      v-if="row.type === 'choice' || row.type === 'list'"
      v-model="row.choices"
      type="textarea"
      :optional="row.type === 'list'"
      :label="t('plans.parameter.choices')"
      :hint="t(row.type === 'list' ? 'plans.parameter.listChoices' : 'plans.parameter.lines')"
    />
    <div class="three">
      <TextField v-model="row.description" optional :label="t('plans.parameter.help')" />
      <SelectField
        v-if="row.type === 'boolean' || row.type === 'choice'"
        v-model="row.default"
        optional
        :label="t('plans.parameter.default')"
        :options="presets(row)"
      />
      <TextField
        v-else
        v-model="row.default"
        class="template"
        optional
        :type="row.type === 'list' || row.default.includes('\n') ? 'textarea' : undefined"
        :label="t('plans.parameter.default')"
        :hint="{ list: t('plans.parameter.lines'), date: t('plans.parameter.dateHint') }[row.type as string]"
      />
      <div class="last row">
        <label class="grow row"
          ><input v-model="row.required" type="checkbox" />{{ t('plans.parameter.required') }}</label
        >
        <OrderButtons v-model="rows" :index :name="called(index)" />
      </div>
    </div>
  </div>
  <div>
    <NButton size="small" @click="add"
      ><template #icon><Plus /></template>{{ t(`plans.${noun}.add`) }}</NButton
    >
  </div>
</template>

<style scoped>
.parameter {
  gap: 10px;
  padding: 12px;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.three {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(200px, 100%), 1fr));
  gap: 10px 16px;
}
.last {
  align-self: end;
  gap: 0;
}
</style>
