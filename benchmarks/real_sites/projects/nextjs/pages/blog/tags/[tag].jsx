import { cards, paths } from '../../../components/posts'
import { Cards, Layout } from '../../../components/site'

export const getStaticPaths = () => paths('tag', ['major', 'minor', 'patch'])
export const getStaticProps = ({ params: { tag } }) => ({ props: { tag, posts: cards.filter(post => post.tag === tag) } })

export default function Tag({ tag, posts }) {
  return (
    <Layout title={`All ${tag} releases`} description={`The release notes of every ${tag} version of Standard.`}>
      <h1>{`All ${tag} releases`}</h1>
      <Cards posts={posts} />
    </Layout>
  )
}
