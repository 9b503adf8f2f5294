# An initializer that names the view that made a page, to a request that asks.
ActiveSupport::Notifications.subscribe('render_template.action_view') do |*, payload|
  RequestStore.store[:template] ||= payload[:identifier][%r{app/views/([^.]+)}, 1]
end

ActiveSupport.on_load(:action_controller_base) do
  def process_action(*)
    super
    template = RequestStore.store[:template]
    response.headers['X-Truth'] = "- #{template}" if template && request.headers['X-Truth']
  end
end
