<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ToolInfo } from '@/api/types'
import CardChoice from '@/design/CardChoice.vue'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'
import { asSaved } from '@/features/people/audience'
import GroupChoice from '@/features/people/GroupChoice.vue'
import SwitchField from '@/features/settings/SwitchField.vue'

import { useToolbox } from './toolbox'
import { RISKS } from './words'

const KEEP = 'keep'

const props = defineProps<{ tools: ToolInfo[] }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const toolbox = useToolbox()
// Several tools may differ, so each choice starts as "leave as it is".
const only = props.tools.length === 1 ? props.tools[0] : undefined
const power = ref<'on' | 'off' | typeof KEEP>(KEEP)
const risk = ref<ToolInfo['risk'] | typeof KEEP>(only?.risk ?? KEEP)
const visibility = ref<ToolInfo['visibility'] | typeof KEEP>(only?.visibility ?? KEEP)
const groups = ref(only?.groups ?? [])
const exposed = ref(only?.exposed ?? false)

const allowedRisks = RISKS.slice(Math.max(...props.tools.map(({ leastRisk }) => RISKS.indexOf(leastRisk))))
const risks = computed(() => choices('risk', allowedRisks))
const audiences = computed(() => choices('audience', ['private', 'signed-in', 'public'] as const))
const powers = computed(() =>
  ([KEEP, 'on', 'off'] as const).map((value) => ({ value, label: t(`tools.access.${value}`) })),
)

function choices<Value extends string>(topic: string, values: readonly Value[]) {
  const own = values.map((value) => ({
    value: value as Value | typeof KEEP,
    label: t(`tools.${topic}.${value}`),
    text: t(`tools.${topic}.${value}Text`),
  }))
  return only ? own : [{ value: KEEP, label: t('tools.access.keep'), text: '' } as const, ...own]
}

const save = () =>
  toolbox.change(
    props.tools.map(({ name }) => name),
    {
      enabled: power.value === KEEP ? undefined : power.value === 'on',
      risk: risk.value === KEEP || risk.value === only?.risk ? undefined : risk.value,
      exposed: only && exposed.value && risk.value === 'low',
      ...(visibility.value !== KEEP && asSaved({ visibility: visibility.value, groups: groups.value })),
    },
  )
</script>

<template>
  <FormDialog
    wide
    :title="only ? t('tools.access.title', { name: only.name }) : t('tools.access.all', tools.length)"
    :submit-label="t('common.save')"
    :action="save"
    @close="$emit('close')"
  >
    <SelectField v-if="!only" v-model="power" :label="t('tools.access.power')" :options="powers" />
    <CardChoice v-model="risk" :label="t('tools.facts.risk')" :options="risks" />
    <CardChoice v-model="visibility" :label="t('tools.facts.audience')" :options="audiences" />
    <GroupChoice v-if="visibility === 'private'" v-model="groups" existing-only />
    <SwitchField
      v-if="only && risk === 'low'"
      v-model="exposed"
      :label="t('tools.access.expose')"
      :hint="t('tools.access.exposeHint')"
    />
  </FormDialog>
</template>
