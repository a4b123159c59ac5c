<script setup lang="ts">
import { Pencil, Trash2 } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { useAttempt } from '@/api/requests'
import { useConfirmedDelete } from '@/design/confirm'
import FormDialog from '@/design/FormDialog.vue'
import FormField from '@/design/FormField.vue'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'

import { useConversations } from './conversations'

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const attempt = useAttempt()
const confirmDelete = useConfirmedDelete()
const conversations = useConversations()
const renaming = ref<{ id: string; title: string }>()

function remove(id: string, title: string) {
  confirmDelete(t('portal.conversations.deleteTitle'), t('portal.conversations.deleteText', { title }), async () => {
    await conversations.remove(id)
    if (route.params.conversationId === id) await router.replace({ name: 'portal' })
  })
}
</script>

<template>
  <section :aria-label="t('portal.conversations.title')">
    <h2 class="nav-heading eyebrow">{{ t('portal.conversations.title') }}</h2>
    <LoadState v-if="!conversations.list" :error="conversations.error" @retry="conversations.reload" />
    <p v-else-if="!conversations.list.total" class="none muted">{{ t('portal.conversations.none') }}</p>
    <template v-else>
      <ul class="plain-list">
        <li
          v-for="{ id, title } in conversations.list.items"
          :key="id"
          :class="{ current: id === route.params.conversationId }"
        >
          <RouterLink
            class="nav-link grow"
            :to="{ name: 'conversation', params: { conversationId: id } }"
            :title="title"
          >
            <span class="truncate">{{ title }}</span>
          </RouterLink>
          <span class="actions">
            <IconButton
              :icon="Pencil"
              :label="t('portal.conversations.rename', { title })"
              @click="renaming = { id, title }"
            />
            <IconButton
              :icon="Trash2"
              :label="t('portal.conversations.delete', { title })"
              @click="remove(id, title)"
            />
          </span>
        </li>
      </ul>
      <NButton
        v-if="conversations.list.items.length < conversations.list.total"
        quaternary
        block
        @click="attempt(conversations.loadMore)"
      >
        {{ t('portal.conversations.more') }}
      </NButton>
    </template>

    <FormDialog
      v-if="renaming"
      :title="t('portal.conversations.renameTitle')"
      :submit-label="t('common.save')"
      :action="() => conversations.rename(renaming!.id, renaming!.title.trim())"
      @close="renaming = undefined"
    >
      <FormField v-slot="{ input }" :label="t('portal.conversations.titleField')">
        <NInput v-model:value="renaming.title" placeholder="" :input-props="{ ...input, required: true }" />
      </FormField>
    </FormDialog>
  </section>
</template>

<style scoped>
.none {
  padding: 0 10px;
}
li {
  display: flex;
  align-items: center;
  margin-bottom: 2px;
  border-radius: 8px;
}
li:hover,
li.current {
  background: var(--hover);
}
.actions {
  display: flex;
}
@media (hover: hover) {
  li:not(:hover, :focus-within) .actions {
    width: 0;
    overflow: hidden;
  }
}
</style>
