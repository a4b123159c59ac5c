<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import type { ToolService } from '@/api/types'
import CardChoice from '@/design/CardChoice.vue'
import FormDialog from '@/design/FormDialog.vue'

import { fromDraft, toDraft } from './service'
import ServiceFields from './ServiceFields.vue'
import { useToolbox } from './toolbox'

const props = defineProps<{ service?: ToolService }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const router = useRouter()
const toolbox = useToolbox()
const kind = ref(props.service?.kind ?? 'http')
const draft = ref(toDraft(props.service))
const kinds = computed(() =>
  (['http', 'mcp', 'a2a'] as const).map((value) => ({
    value,
    label: t(`tools.origin.${value}`),
    text: t(`tools.kind.${value}`),
  })),
)

async function save() {
  if (props.service) return toolbox.changeService(props.service.id, fromDraft(draft.value))
  const { id } = await toolbox.addService({ ...fromDraft(draft.value), kind: kind.value })
  await router.push({ query: { service: id } })
}
</script>

<template>
  <FormDialog
    wide
    :title="t(service ? 'tools.service.edit' : 'tools.service.add')"
    :submit-label="t('common.save')"
    :action="save"
    @close="$emit('close')"
  >
    <CardChoice v-if="!service" v-model="kind" :label="t('tools.service.kind')" :options="kinds" />
    <ServiceFields v-model="draft" :kind />
  </FormDialog>
</template>
