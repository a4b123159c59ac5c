<script setup lang="ts">
import { onUnmounted, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { PlanDefinition } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'
import { useSession } from '@/features/account/session'

const props = defineProps<{ begin: (proposal?: PlanDefinition) => Promise<unknown> }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const session = useSession()
const sentence = ref('')
// A draft that arrives after Cancel must not open the editor.
const cancelled = new AbortController()
onUnmounted(() => cancelled.abort())
// A model may have been connected since the session was read.
void session.reload()

async function write() {
  const request = { body: { sentence: sentence.value }, signal: cancelled.signal }
  await props.begin((await unwrap(api.POST('/api/admin/plans/draft', request))).definition)
}
</script>

<template>
  <FormDialog
    v-if="session.portal?.hasChatModel"
    wide
    :title="t('plans.draft.title')"
    :submit-label="t('plans.draft.action')"
    :action="write"
    @close="$emit('close')"
  >
    <TextField
      v-model="sentence"
      type="textarea"
      :label="t('plans.draft.sentence')"
      :hint="t('plans.draft.sentenceHint')"
    />
  </FormDialog>
  <FormDialog
    v-else
    :title="t('plans.draft.title')"
    :submit-label="t('plans.draft.byHand')"
    :action="begin"
    @close="$emit('close')"
  >
    <p>{{ t('plans.draft.noModel') }}</p>
    <RouterLink :to="{ name: 'models' }">{{ t('plans.draft.connect') }}</RouterLink>
  </FormDialog>
</template>
