import { computed, ref } from 'vue'
import { useRoute } from 'vue-router'

import { useSession } from '@/features/account/session'

/** Who asks, and where: the admin and everywhere, unless the page's address says otherwise. No name is a guest. */
export function useAsker() {
  const linked = useRoute().query
  const user = ref(String(linked.user ?? useSession().user?.username ?? ''))
  const collections = ref([linked.collection ?? []].flat().map(String))
  const asker = computed(() => ({
    user: user.value.trim() || null,
    collections: collections.value.length ? collections.value : null,
  }))
  return { user, collections, asker }
}
