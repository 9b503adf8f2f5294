import Link from 'next/link'
import { cards } from '../components/posts'
import { Cards, Layout } from '../components/site'
import styles from '../components/site.module.css'

export const getStaticProps = () => ({ props: { posts: cards.slice(0, 4) } })

export default function Home({ posts }) {
  return (
    <Layout title="Home" description="Answers to common questions about Debian, and the release notes of Standard.">
      <section className={styles.hero}><h1>Handbook</h1><Link href="/docs/basic-defs">Read the docs</Link></section>
      <Cards posts={posts} />
    </Layout>
  )
}
