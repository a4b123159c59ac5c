<script setup lang="ts">
import { Plus } from '@lucide/vue'
import { NButton, useMessage } from 'naive-ui'
import { ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Role, User } from '@/api/types'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import PageFrame from '@/design/PageFrame.vue'
import SearchField from '@/design/SearchField.vue'

import { fetchGroups } from './groups'
import UserDialog from './UserDialog.vue'
import UserRow from './UserRow.vue'

const { t } = useI18n()
const toast = useMessage()
const role = ref<Role>()
const status = ref<'active' | 'deactivated'>()
const group = ref<string>()
const dialog = shallowRef<{ user?: User }>()
const { data: groups, reload: reloadGroups } = useLoaded(fetchGroups)
const listing = useListing(
  (window) => {
    const query = { ...window, role: role.value, status: status.value, group: group.value }
    return unwrap(api.GET('/api/admin/users', { params: { query } }))
  },
  [role, status, group],
)

async function showSaved({ username }: User) {
  toast.success(t('users.saved', { name: username }))
  await Promise.all([listing.reload(), reloadGroups()])
}
</script>

<template>
  <PageFrame :title="t('users.title')" :lead="t('users.lead')">
    <template #actions>
      <NButton type="primary" @click="dialog = {}"
        ><template #icon><Plus /></template>{{ t('users.new') }}</NButton
      >
    </template>
    <div class="stack">
      <div class="filters row">
        <SearchField v-model="listing.typed" class="search" :label="t('users.search')" />
        <select v-model="role" :aria-label="t('users.role.label')">
          <option :value="undefined">{{ t('users.role.any') }}</option>
          <option v-for="value in ['member', 'editor', 'admin']" :key="value" :value>
            {{ t(`users.role.${value}`) }}
          </option>
        </select>
        <select v-if="groups?.length" v-model="group" :aria-label="t('users.group')">
          <option :value="undefined">{{ t('users.anyGroup') }}</option>
          <option v-for="{ id, name } in groups" :key="id" :value="id">{{ name }}</option>
        </select>
        <select v-model="status" :aria-label="t('users.status.label')">
          <option :value="undefined">{{ t('users.status.any') }}</option>
          <option v-for="value in ['active', 'deactivated']" :key="value" :value>
            {{ t(`users.status.${value}`) }}
          </option>
        </select>
      </div>
      <PagedList v-slot="{ item }" :label="t('users.title')" :listing>
        <UserRow :user="item" @edit="dialog = { user: item }" @changed="listing.reload" />
      </PagedList>
    </div>
    <UserDialog v-if="dialog" :user="dialog.user" @saved="showSaved" @close="dialog = undefined" />
  </PageFrame>
</template>

<style scoped>
.filters {
  flex-wrap: wrap;
}
.filters .search {
  flex: 100 1 260px;
}
select {
  flex: 1 1 auto;
  max-width: 200px;
}
</style>
