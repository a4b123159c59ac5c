<script setup lang="ts">
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import PageFrame from '@/design/PageFrame.vue'
import OwnKeys from '@/features/keys/OwnKeys.vue'

import PasswordDialog from './PasswordDialog.vue'
import ProfileForm from './ProfileForm.vue'
import { useSession } from './session'

const { t } = useI18n()
const session = useSession()
const changingPassword = ref(false)
</script>

<template>
  <PageFrame v-if="session.user" :title="t('account.profile.title')" :lead="t('account.profile.lead')">
    <template #actions>
      <NButton v-if="session.user.hasPassword" @click="changingPassword = true">{{
        t('account.changePassword')
      }}</NButton>
    </template>
    <ProfileForm :user="session.user" />
    <OwnKeys :role="session.user.role" />
    <PasswordDialog v-if="changingPassword" @close="changingPassword = false" />
  </PageFrame>
</template>
