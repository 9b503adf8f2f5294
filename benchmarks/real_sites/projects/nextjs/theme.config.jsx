import { useRouter } from 'next/router'
import Link from 'next/link'

function LanguageSwitch() {
  const { pathname } = useRouter()
  return pathname.startsWith('/de/')
    ? <Link href={pathname.slice(3)}>English</Link>
    : <Link href={`/de${pathname}`}>Deutsch</Link>
}

export default {
  logo: <b>Handbook</b>,
  navbar: { extraContent: LanguageSwitch },
  editLink: { component: null },
  feedback: { content: null },
  useNextSeoProps: () => ({ titleTemplate: '%s – Handbook' }),
}
