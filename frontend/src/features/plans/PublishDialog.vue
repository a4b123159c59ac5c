<script setup lang="ts">
import { computed, reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Plan, Publication } from '@/api/types'
import { appUrl } from '@/basePath'
import CardChoice from '@/design/CardChoice.vue'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'
import { asSaved } from '@/features/people/audience'
import GroupChoice from '@/features/people/GroupChoice.vue'
import SwitchField from '@/features/settings/SwitchField.vue'
import CopyLine from '@/features/widgets/CopyLine.vue'

import { curlExample } from './curl'

const props = defineProps<{ plan: Plan; publish: (toolName: string, publication: Publication) => Promise<unknown> }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const wasPublished = props.plan.published
const typedName = ref(props.plan.toolName)
const toolName = computed(() => typedName.value.trim() || props.plan.toolName)
const { visibility, groups, asTool } = props.plan
const draft = reactive({ published: true, visibility, groups: [...groups], asTool })
const audiences = computed(() =>
  (['private', 'signed-in', 'public'] as const).map((value) => ({
    value,
    label: t(`tools.audience.${value}`),
    text: t(`tools.audience.${value}Text`),
  })),
)
const command = computed(() =>
  curlExample(appUrl('/api/plans/runs'), { ...props.plan, toolName: toolName.value }, t('plans.publish.word')),
)
const save = () => props.publish(toolName.value, { ...draft, ...asSaved(draft) })
</script>

<template>
  <FormDialog
    wide
    :title="t(wasPublished ? 'plans.publish.change' : 'plans.publish.title')"
    :submit-label="t(wasPublished ? 'common.save' : 'plans.publish.action')"
    :action="save"
    @close="$emit('close')"
  >
    <SwitchField
      v-if="wasPublished"
      v-model="draft.published"
      :label="t('plans.published')"
      :hint="t('plans.publish.publishedHint')"
    />
    <TextField v-model="typedName" code :label="t('plans.toolName')" :hint="t('plans.publish.toolNameHint')" />
    <CardChoice v-model="draft.visibility" :label="t('plans.publish.audience')" :options="audiences" />
    <GroupChoice v-if="draft.visibility === 'private'" v-model="draft.groups" existing-only />
    <p class="muted small">{{ t('plans.publish.permissions') }}</p>
    <SwitchField v-model="draft.asTool" :label="t('plans.publish.asTool')" :hint="t('plans.publish.asToolHint')" />
    <div class="http stack">
      <h3>{{ t('plans.publish.http') }}</h3>
      <CopyLine class="verbatim" :text="command" :label="t('plans.publish.http')" />
      <p class="muted small">{{ t('plans.publish.httpHint', { variable: 'CITEWELL_KEY' }) }}</p>
    </div>
  </FormDialog>
</template>

<style scoped>
.http {
  gap: 6px;
  overflow-wrap: anywhere;
}
</style>
