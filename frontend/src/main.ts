import '@/design/nonce'
import '@fontsource-variable/inter'
import '@/design/base.css'

import { createPinia } from 'pinia'
import { createApp } from 'vue'

import App from '@/App.vue'
import { createAppI18n } from '@/i18n'
import { createAppRouter } from '@/router'

createApp(App).use(createPinia()).use(createAppI18n()).use(createAppRouter()).mount('#app')
