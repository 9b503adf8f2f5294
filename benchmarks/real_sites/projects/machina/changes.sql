-- Views are not counted, since the order of a crawl would change what the lists of topics say.
CREATE TRIGGER no_views BEFORE UPDATE OF views_count ON forum_conversation_topic BEGIN SELECT RAISE(IGNORE); END;
