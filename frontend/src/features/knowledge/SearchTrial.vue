<script setup lang="ts">
import { SearchX } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { ref, shallowRef, useId } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import type { SearchHit } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import FormField from '@/design/FormField.vue'
import { useListing } from '@/design/listing'
import { flatten } from '@/design/passage'
import { usePlace } from '@/design/place'
import ProblemNote from '@/design/ProblemNote.vue'
import SidePanel from '@/design/SidePanel.vue'
import TextField from '@/design/TextField.vue'

defineEmits<{ close: [] }>()

const { t } = useI18n()
const place = usePlace()
const suggestions = useId()
const query = ref('')
const users = useListing((query) => unwrap(api.GET('/api/admin/users', { params: { query } })))
const found = shallowRef<{ user: string | null; hits: SearchHit[] }>()

const { busy, problem, submit } = useSubmission(async () => {
  const user = users.typed.trim() || null
  found.value = undefined
  const { hits } = await unwrap(api.POST('/api/admin/search', { body: { query: query.value, user } }))
  found.value = { user, hits }
})
</script>

<template>
  <SidePanel
    :label="t('knowledge.trial.title')"
    :title="t('knowledge.trial.title')"
    :subtitle="t('knowledge.trial.lead')"
    @close="$emit('close')"
  >
    <form class="stack" @submit.prevent="submit">
      <FormField v-slot="{ input }" :label="t('knowledge.trial.user')" :hint="t('knowledge.trial.userHint')">
        <NInput
          v-model:value="users.typed"
          :placeholder="t('knowledge.trial.guest')"
          :input-props="{ ...input, list: suggestions, autocomplete: 'off', autocapitalize: 'none' }"
        />
        <datalist :id="suggestions">
          <option v-for="user in users.page?.items" :key="user.id" :value="user.username">{{ user.nickname }}</option>
        </datalist>
      </FormField>
      <TextField v-model="query" :label="t('knowledge.trial.query')" />
      <ProblemNote :text="problem" />
      <NButton type="primary" attr-type="submit" :loading="busy">{{ t('knowledge.trial.search') }}</NButton>
    </form>
    <template v-if="found">
      <h3 role="status">
        {{ found.user ? t('knowledge.trial.ofUser', { name: found.user }) : t('knowledge.trial.ofGuest') }}
      </h3>
      <ol v-if="found.hits.length" class="card plain-list divided">
        <li v-for="hit in found.hits" :key="hit.chunkId">
          <h3>{{ hit.document }}</h3>
          <p class="muted small">{{ place(hit) }}</p>
          <p class="text muted" dir="auto">{{ flatten(hit.text) }}</p>
        </li>
      </ol>
      <EmptyState v-else :icon="SearchX" :title="t('knowledge.trial.nothing')" />
    </template>
  </SidePanel>
</template>

<style scoped>
li {
  padding: 14px 16px;
  overflow-wrap: anywhere;
}
.text {
  display: -webkit-box;
  margin-top: 6px;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 3;
}
</style>
