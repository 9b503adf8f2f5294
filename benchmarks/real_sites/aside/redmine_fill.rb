# Makes the database, and fills it from the JSON file that is named. It leaves a copy after the first project.
require './config/environment'

ActiveRecord::Migration.verbose = false
ActiveRecord::Base.connection.execute('PRAGMA synchronous = OFF')
ActiveRecord::Base.connection.migration_context.migrate
ActiveRecord::Base.descendants.each(&:reset_column_information)
Redmine::DefaultData::Loader.load('en')

# Pages give each item's age in words. Old items keep those words from one audit to the next.
require 'active_support/testing/time_helpers'
extend ActiveSupport::Testing::TimeHelpers
travel_to 30.months.ago

content = JSON.parse(File.read(ARGV[0]))
admin = User.current = User.find_by(admin: true)
admin.password = SecureRandom.hex
admin.save!
Setting.app_title = 'Python tracker'
Setting.notified_events = []
Setting.welcome_text = content['welcome']
closed = IssueStatus.find_by(is_closed: true)

content['projects'].each_with_index do |data, index|
  modules = %w[issue_tracking news documents wiki boards]
  modules += %w[files calendar gantt] if index > 0
  project = Project.create!(data.slice('name', 'identifier', 'description').merge(enabled_module_names: modules))
  Member.create!(project: project, user: admin, roles: [Role.givable.first])
  versions = %w[3.11 3.12].map { |name| project.versions.create!(name: name) }

  data['issues'].each_with_index do |(title, opening, rest), number|
    travel 1.hour
    issue = Issue.create!(project: project, author: admin, subject: title, description: opening,
                          tracker: project.trackers[number % 3], fixed_version: versions[number % 2])
    next if number % 3 == 2

    issue.reload.init_journal(admin, rest)
    issue.status = closed if number % 4 == 3
    issue.save!
  end
  data['news'].each do |title, *parts|
    News.create!(project: project, author: admin, title: title[0, 60], description: parts.join("\n\n"))
  end
  data['documents'].each do |title, *parts|
    Document.create!(project: project, category: DocumentCategory.first, title: title, description: parts.join("\n\n"))
  end
  board = project.boards.create!(name: 'Help', description: "Questions about #{project.name}")
  project.boards.create!(name: 'Ideas', description: 'Proposals for later versions')
  data['topics'].each do |title, opening, rest|
    topic = Message.create!(board: board, author: admin, subject: title, content: opening)
    Message.create!(board: board, author: admin, parent: topic, subject: "RE: #{title}", content: rest)
  end

  names = data['wiki'].map { |title, *| title.scan(/\w+/).first(6).join('_') }
  start = ['Wiki', project.description, names.map { |name| "* [[#{name}]]" }.join("\n")]
  ['Wiki', *names].zip([start, *data['wiki']]).each_with_index do |(name, (title, opening, rest)), number|
    page = WikiPage.new(wiki: project.reload.wiki, title: name)
    drafts = ["h1. #{title}\n\n#{opening}", "h1. #{title}\n\n#{opening}\n\n#{rest}"]
    page.save_with_content(WikiContent.new(page: page, author: admin, text: drafts[number.odd? ? 0 : 1]))
    page.reload.content.update!(text: drafts[1], comments: 'Expanded') if number.odd?
  end
  FileUtils.cp(ActiveRecord::Base.connection_db_config.database, ARGV[1]) if index == 0
end
puts Redmine::VERSION.to_a.first(3).join('.')
