<script setup lang="ts">
import { Pencil, Plus, Trash2, UsersRound } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { Group } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import IconButton from '@/design/IconButton.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import PageFrame from '@/design/PageFrame.vue'
import SearchField from '@/design/SearchField.vue'

import GroupDialog from './GroupDialog.vue'
import MemberPanel from './MemberPanel.vue'

const { t } = useI18n()
const confirmDelete = useConfirmedDelete()
const listing = useListing((query) => unwrap(api.GET('/api/admin/groups', { params: { query } })))
const dialog = shallowRef<{ group?: Group }>()
const opened = shallowRef<Group>()

function remove({ id, name }: Group) {
  confirmDelete(t('groups.deleteTitle'), t('groups.deleteText', { name }), async () => {
    await unwrap(api.DELETE('/api/admin/groups/{id}', { params: { path: { id } } }))
    await listing.reload()
  })
}
</script>

<template>
  <PageFrame :title="t('groups.title')" :lead="t('groups.lead')">
    <template #actions>
      <NButton type="primary" @click="dialog = {}"
        ><template #icon><Plus /></template>{{ t('groups.new') }}</NButton
      >
    </template>
    <div class="stack">
      <SearchField v-model="listing.typed" :label="t('groups.search')" />
      <PagedList :label="t('groups.title')" :listing>
        <template #default="{ item }">
          <div class="about">
            <p class="name">{{ item.name }}</p>
            <p class="muted small">{{ t('groups.memberCount', item.memberCount) }}</p>
          </div>
          <div class="actions row">
            <NButton size="small" :aria-label="t('groups.membersOf', { name: item.name })" @click="opened = item">{{
              t('groups.members')
            }}</NButton>
            <IconButton
              :icon="Pencil"
              :label="t('groups.rename', { name: item.name })"
              @click="dialog = { group: item }"
            />
            <IconButton :icon="Trash2" :label="t('groups.delete', { name: item.name })" @click="remove(item)" />
          </div>
        </template>
        <template #empty>
          <EmptyState :icon="UsersRound" :title="t('groups.none')" :text="t('groups.noneText')" />
        </template>
      </PagedList>
    </div>
    <GroupDialog v-if="dialog" :group="dialog.group" @saved="listing.reload" @close="dialog = undefined" />
    <MemberPanel v-if="opened" :group="opened" @changed="listing.reload" @close="opened = undefined" />
  </PageFrame>
</template>

<style scoped>
.about {
  flex: 1 1 100px;
}
.name {
  font-weight: 500;
}
.actions {
  gap: 4px;
}
</style>
