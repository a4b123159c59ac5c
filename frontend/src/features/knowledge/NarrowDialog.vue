<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import CardChoice from '@/design/CardChoice.vue'
import FormDialog from '@/design/FormDialog.vue'
import GroupChoice from '@/features/people/GroupChoice.vue'

/** `groups` is the narrowing that the dialog opens with, or null for none. */
const props = defineProps<{ title: string; ids: string[]; groups: string[] | null }>()
const emit = defineEmits<{ saved: [] }>()

const { t } = useI18n()
const reach = ref(props.groups ? 'narrowed' : 'whole')
const chosen = ref(props.groups ?? [])
const options = computed(() =>
  ['whole', 'narrowed'].map((value) => ({
    value,
    label: t(`knowledge.narrow.${value}`),
    text: t(`knowledge.narrow.${value}Text`),
  })),
)

async function save() {
  const body = { ids: props.ids, groups: reach.value === 'narrowed' ? chosen.value : null }
  await unwrap(api.POST('/api/admin/knowledge/documents/narrow', { body }))
  emit('saved')
}
</script>

<template>
  <FormDialog :title :submit-label="t('common.save')" :action="save">
    <CardChoice v-model="reach" :label="t('knowledge.narrow.label')" :options />
    <GroupChoice
      v-if="reach === 'narrowed'"
      v-model="chosen"
      :hint="t('knowledge.visibility.groupsHint')"
      existing-only
    />
  </FormDialog>
</template>
