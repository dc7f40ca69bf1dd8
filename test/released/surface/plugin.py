def register(factory):
    factory.register("Plugged", lambda: True)
